"""The user's annotations of a message, and the JSON in which they are stored and exported."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, Self

from strive_desktop.mail.message import Span

_BOOLEANS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_MAX_RELOCATION_ATTEMPTS = 2000

# A date, "none" for no due date, or None to use the date in the text.
type DueDateOverride = date | Literal["none"] | None


class MessageKey(NamedTuple):
    """Identifies a message across libraries and re-imports."""

    fingerprint: bytes
    internet_message_id: str | None  # informational: only the fingerprint is matched

    def to_record(self) -> dict[str, Any]:
        return {"message_id": self.internet_message_id, "fingerprint": self.fingerprint.hex()}


class SpanLabel(NamedTuple):
    """A label on a span of text. It stores a checksum, so that label files contain no mail."""

    span: Span
    checksum: str
    action: bool

    def locate_span(self, text: str) -> Span | None:
        """Return the span of `text` that matches `checksum`; a later parser may have shifted it."""
        start, end = self.span
        if _compute_checksum(text[start:end]) == self.checksum:
            return self.span
        word_starts = sorted(
            (word.start() for word in re.finditer(r"\S+", text)),
            key=lambda position: abs(position - start),
        )
        for position in word_starts[:_MAX_RELOCATION_ATTEMPTS]:
            shifted = Span(position, position + end - start)
            if _compute_checksum(text[shifted.start : shifted.end]) == self.checksum:
                return shifted
        return None


@dataclass(frozen=True, slots=True)
class Annotations:
    label: bool | None = None
    spans: tuple[SpanLabel, ...] = ()
    done: bool = False
    snoozed_until: datetime | None = None
    due: DueDateOverride = None

    @property
    def action(self) -> bool | None:
        """The effective message label: a span labelled as a request implies True."""
        if self.label is None and any(span.action for span in self.spans):
            return True
        return self.label

    @property
    def is_scheduled(self) -> bool:
        """Whether the user has snoozed the message or set a due date."""
        return bool(self.snoozed_until) or isinstance(self.due, date)

    def locate_span_labels(self, text: str) -> list[tuple[Span, bool]]:
        return [(span, label.action) for label in self.spans if (span := label.locate_span(text))]

    def replace_span_label(self, text: str, span: Span, action: bool | None) -> Self:
        """Return a copy without the labels that overlap `span`, and with `action` unless None."""
        spans = [old for old in self.spans if not span.overlaps(old.locate_span(text) or old.span)]
        if action is not None:
            spans.append(SpanLabel(span, _compute_checksum(text[span.start : span.end]), action))
        label = None if action and self.label is False else self.label
        return replace(self, label=label, spans=tuple(sorted(spans)))

    def revert_edit(self, before: Self, after: Self) -> Self:
        """Return a copy with the edit from `before` to `after` undone, and later edits kept."""
        restored = {
            name: getattr(before, name)
            for name in ("label", "done", "snoozed_until", "due")
            if getattr(self, name) == getattr(after, name)
        }
        later_labels = {*self.spans} - {*after.spans}
        spans = {*self.spans} - ({*after.spans} - {*before.spans}) | {
            label
            for label in {*before.spans} - {*after.spans}
            if not any(label.span.overlaps(later.span) for later in later_labels)
        }
        return replace(self, spans=tuple(sorted(spans)), **restored)

    def to_record(self) -> dict[str, Any]:
        optional = {
            "sentences": [
                {"start": start, "end": end, "checksum": checksum, "action": action}
                for (start, end), checksum, action in self.spans
            ],
            "done": self.done,
            "snoozed_until": self.snoozed_until and self.snoozed_until.isoformat(),
            "due": self.due and str(self.due),
        }
        return {"action": self.label} | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Parse a stored record or a label file line. Raise `ValueError` for an ambiguous value."""
        due = record.get("due")
        return cls(
            label=parse_boolean("action", record["action"]),
            spans=tuple(
                SpanLabel(
                    Span(int(sentence["start"]), int(sentence["end"])),
                    sentence["checksum"],
                    bool(parse_boolean("action", sentence["action"])),
                )
                for sentence in record.get("sentences") or ()
            ),
            done=bool(parse_boolean("done", record.get("done"))),
            snoozed_until=_parse_datetime("snoozed_until", record.get("snoozed_until")),
            due=due if due == "none" else (parsed := _parse_datetime("due", due)) and parsed.date(),
        )


NO_ANNOTATIONS = Annotations()


def parse_boolean(key: str, value: object) -> bool | None:
    if value is None:
        return None
    if (text := str(value).strip().lower()) not in _BOOLEANS:
        raise ValueError(f'"{key}" must be true, false or null, not {value!r:.40}')
    return _BOOLEANS[text]


def _parse_datetime(key: str, value: Any) -> datetime | None:
    if not value:
        return None
    try:
        return datetime.fromisoformat(value)
    except ValueError, TypeError:
        raise ValueError(f'"{key}" must be a date such as 2026-03-31, not {value!r:.40}') from None


def _compute_checksum(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode()).hexdigest()[:12]
