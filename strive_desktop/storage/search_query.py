"""Parses the search syntax into SQL conditions. Any text is a valid query.

Words and phrases reach FTS5 only inside its quotes, and everything else reaches SQL as parameters.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime

from strive_desktop.mail.message import Flag
from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.storage.messages import HAS_REPLY, IS_SNOOZED
from strive_desktop.storage.schema import IS_ACTION
from strive_desktop.storage.summaries import IS_UNREAD

_TERM = re.compile(r'(-(?=["“„\w]))?(?:([a-zA-Z]{2,7}):)?(?:["“„]([^"“”]*)["“”]?|([^\s"“”]*))')
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?[-/.]?")
_WORD = re.compile(r"[^\W_]+")
_MIN_PREFIX_LENGTH = 3
_MAX_TERMS = 100

_COLUMNS = {"from": "sender", "to": "recipients", "cc": "recipients", "subject": "subject"}
_STATE_CONDITIONS = {
    "is:action": IS_ACTION,
    "is:open": "open AND NOT mine",
    "is:done": "done",
    "is:snoozed": IS_SNOOZED,
    "is:overdue": "open AND due < date('now', 'localtime')",
    "is:labelled": "label IS NOT NULL",
    "is:labeled": "label IS NOT NULL",
    "is:read": f"flags & {Flag.READ}",
    "is:unread": IS_UNREAD,
    "is:starred": f"flags & {Flag.STARRED}",
    "is:flagged": f"flags & {Flag.STARRED}",
    "is:replied": HAS_REPLY,
    "is:sent": "mine",
    "from:me": "mine",
    "to:me": "NOT mine",
    "is:bulk": f"signals & {HeaderSignal.BULK | HeaderSignal.AUTOMATIC}",
    "is:unreadable": "NOT readable",
    "has:attachment": "attached",
    "has:attachments": "attached",
    "has:due": "due IS NOT NULL",
}
_IN_FOLDER = """messages.id IN (
    SELECT message FROM copies WHERE folder IN (
        SELECT folder FROM (SELECT DISTINCT folder FROM copies)
        WHERE instr(casefold('/' || folder || '/'), casefold('/' || ? || '/'))))"""
# Unary "+" makes SQLite scan in the list's order and stop at the limit, not sort every match.
_MATCHES = "+messages.id IN (SELECT rowid FROM search WHERE search MATCH ?)"


@dataclass
class SearchQuery:
    """`conditions` hold the operators, as SQL over `messages`. `terms` hold the free text."""

    conditions: list[str] = field(default_factory=list)
    parameters: list[object] = field(default_factory=list)
    terms: list[tuple[str, bool]] = field(default_factory=list)  # (text, quoted)

    @property
    def free_text(self) -> str:
        return " ".join(text for text, _ in self.terms)

    def build_conditions(self) -> tuple[list[str], list[object]]:
        """Return the conditions and their parameters, including one for the free text."""
        if not self.terms:
            return self.conditions, self.parameters
        phrases = " ".join(_build_fts_phrase(text, quoted) for text, quoted in self.terms)
        return [_MATCHES, *self.conditions], [phrases, *self.parameters]

    def compile_pattern(self) -> re.Pattern[str] | None:
        """Return a pattern that matches the free text in a message, for highlighting."""
        alternatives = [
            r"[\W_]{1,9}".join(_WORD.findall(text)) + ("" if _is_prefix(text, quoted) else r"\b")
            for text, quoted in self.terms
        ]
        return (
            re.compile(rf"\b(?:{'|'.join(alternatives)})", re.IGNORECASE) if alternatives else None
        )

    def add_condition(self, negated: bool, condition: str, *parameters: object) -> None:
        self.conditions.append(f"NOT coalesce({condition}, 0)" if negated else f"({condition})")
        self.parameters += parameters


def parse_search_query(search: str) -> SearchQuery:
    query = SearchQuery()
    text = search.encode(errors="replace").decode().replace("\0", " ")
    for match in [m for m in _TERM.finditer(text) if m[0]][:_MAX_TERMS]:
        negated, operator, quoted = bool(match[1]), (match[2] or "").lower(), match[3] is not None
        value = match[3] if quoted else match[4]
        if condition := _build_condition(operator, value, quoted):
            query.add_condition(negated, *condition)
        elif not _is_incomplete_operator(operator, value):
            words = f"{match[2]}:{value}" if operator else value
            if not _WORD.search(words):
                continue
            if negated:
                query.add_condition(True, _MATCHES, _build_fts_phrase(words, quoted=True))
            else:
                query.terms.append((words, quoted))
    return query


def _build_condition(
    operator: str, value: str, quoted: bool
) -> tuple[str, *tuple[object, ...]] | None:
    if state := _STATE_CONDITIONS.get(f"{operator}:{value.lower()}"):
        return (state,)
    if operator in _COLUMNS and _WORD.search(value):
        return _MATCHES, f"{_COLUMNS[operator]} : {_build_fts_phrase(value, quoted)}"
    if operator == "folder" and value:
        return _IN_FOLDER, value.strip("/")
    if operator == "list" and value:
        return "instr(mailing_list, ?)", value.lower()
    if operator in ("before", "after") and (timestamp := _parse_period_start(value)) is not None:
        return ("date < ?" if operator == "before" else "date >= ?"), timestamp
    return None


def _is_incomplete_operator(operator: str, value: str) -> bool:
    """Return whether `value` is a prefix of a valid value of `operator`. Such a term is ignored."""
    if operator in ("is", "has"):
        return any(state.startswith(f"{operator}:{value.lower()}") for state in _STATE_CONDITIONS)
    if operator in ("before", "after"):
        return bool(re.fullmatch(r"\d{0,3}|\d{4}[-/.](\d\d?[-/.])?0", value))
    return operator in (*_COLUMNS, "folder", "list")


def _parse_period_start(text: str) -> float | None:
    """Return the Unix time at which the year, month or day in `text` starts, in local time."""
    if not (match := _DATE.fullmatch(text)):
        return None
    try:
        return datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1)).timestamp()
    except ValueError, OSError:
        return None


def _is_prefix(text: str, quoted: bool) -> bool:
    # One or two letters, or "the", match a large share of all tokens: slow and unselective.
    return not quoted and len(text) >= _MIN_PREFIX_LENGTH and text.lower() != "the"


def _build_fts_phrase(text: str, quoted: bool) -> str:
    return f'"{text}"' + ("*" if _is_prefix(text, quoted) else "")
