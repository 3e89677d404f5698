"""Exports and imports label files: user data as JSON Lines."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from strive_desktop.errors import StriveError
from strive_desktop.services.addresses import normalize_address, parse_own_address
from strive_desktop.services.json_lines import parse_object, read_numbered_lines
from strive_desktop.services.user_data import UserData, save_user_data
from strive_desktop.storage import annotation_store, messages
from strive_desktop.storage.annotations import Annotations, MessageKey, parse_boolean
from strive_desktop.storage.database import Library

_TARGET_KEYS = ("message_id", "fingerprint", "rule")
_FIELD_BY_KEY = {
    "action": "label",
    "sentences": "spans",
    "done": "done",
    "snoozed_until": "snoozed_until",
    "due": "due",
}


@dataclass
class LabelReport:
    applied_count: int = 0
    pending_count: int = 0  # stored for messages that have not been imported yet
    unmatched_lines: list[str] = field(default_factory=list)
    invalid_lines: list[str] = field(default_factory=list)

    def format_summary(self) -> str:
        parts = [f"{self.applied_count:,} imported"]
        if self.pending_count:
            parts.append(f"{self.pending_count:,} kept until their mail is imported")
        if self.unmatched_lines:
            parts.append(f"{len(self.unmatched_lines):,} for mail that is not in the library")
        if self.invalid_lines:
            parts.append(f"{len(self.invalid_lines):,} not understood")
        return f"Labels: {'; '.join(parts)}."


class _LabelLine(NamedTuple):
    internet_message_id: str
    fingerprint: bytes
    rule_address: str
    annotations: Annotations
    given_fields: dict[str, Any]  # the fields of `annotations` whose keys are on the line


def export_labels(library: Library, path: Path) -> int:
    """Write all annotations and rules to `path`. Return the number of lines."""
    records = UserData(
        annotation_store.get_all_annotations(library), annotation_store.get_rules(library)
    ).to_records()
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return len(records)


def import_labels(library: Library, path: Path) -> LabelReport:
    """Apply the lines of `path` in order. An invalid line is reported and skipped."""
    report = LabelReport()
    lines, addresses = _parse_file(path, report)
    rules = {
        address: line.annotations.label
        for line in lines.values()
        if (address := normalize_address(line.rule_address))
    }
    message_lines = {location: line for location, line in lines.items() if not line.rule_address}
    with library.transaction():
        data = UserData(_merge_annotations(library, message_lines, report), rules, addresses)
        save_user_data(library, data)
    imported = messages.find_by_fingerprints(library, (key.fingerprint for key in data.annotations))
    report.pending_count = len(data.annotations) - len(imported)
    report.applied_count = len(data) - report.pending_count
    return report


def _merge_annotations(
    library: Library, lines: Mapping[str, _LabelLine], report: LabelReport
) -> dict[MessageKey, Annotations]:
    """Return the annotations that result from `lines`, which are keyed by their location."""
    ids_by_header = messages.find_by_internet_message_ids(
        library, {line.internet_message_id for line in lines.values() if not line.fingerprint}
    )
    keys: dict[bytes, MessageKey] = {}
    merged: dict[bytes, Annotations] = {}
    for location, line in lines.items():
        if line.fingerprint:  # an exported line, which has all of a message's annotations
            keys[line.fingerprint] = MessageKey(line.fingerprint, line.internet_message_id or None)
            merged[line.fingerprint] = line.annotations
            continue
        matches = messages.load_messages(library, ids_by_header.get(line.internet_message_id, []))
        if not matches:
            report.unmatched_lines.append(f"{location}: no message <{line.internet_message_id}>")
        elif len({(message.sender, message.date) for message in matches}) > 1:
            ids = ", ".join(str(message.id) for message in matches)
            report.invalid_lines.append(
                f"{location}: different messages share this Message-ID; label them by id ({ids})"
            )
        else:
            for message in matches:
                keys[message.fingerprint] = message.key
                current = merged.get(message.fingerprint, message.annotations)
                merged[message.fingerprint] = replace(current, **line.given_fields)
    return {keys[fingerprint]: annotations for fingerprint, annotations in merged.items()}


def _parse_file(path: Path, report: LabelReport) -> tuple[dict[str, _LabelLine], dict[str, bool]]:
    """Return the message and rule lines by location, and the addresses."""
    lines: dict[str, _LabelLine] = {}
    addresses: dict[str, bool] = {}
    for line_number, text in read_numbered_lines(path, errors="replace"):
        location = f"{path}, line {line_number}"
        try:
            record = parse_object(text)
            if record.get("address") and not any(map(record.get, _TARGET_KEYS)):
                addresses.update([_parse_address_line(record)])
            else:
                lines[location] = _parse_label_line(record)
        except KeyError as error:
            report.invalid_lines.append(f'{location}: "{error.args[0]}" is missing')
        except (ValueError, TypeError, OverflowError, StriveError) as error:
            report.invalid_lines.append(f"{location}: {error}")
    return lines, addresses


def _parse_address_line(record: dict[str, Any]) -> tuple[str, bool]:
    if (is_own := parse_boolean("own", record.get("own"))) is None:
        raise KeyError("own")
    return parse_own_address(str(record["address"])), is_own


def _parse_label_line(record: dict[str, Any]) -> _LabelLine:
    # A table saved as JSON Lines has every key on every line, null or empty where it has no value.
    header, fingerprint, rule_address = (str(record.get(key) or "").strip() for key in _TARGET_KEYS)
    annotations = Annotations.from_record(record)
    if until := annotations.snoozed_until:
        try:  # a time without a zone is local
            annotations = replace(annotations, snoozed_until=until.astimezone())
        except ValueError, OverflowError, OSError:
            raise ValueError(f'"snoozed_until" is out of range: {until.date()}') from None
    if not (header or fingerprint or rule_address):
        raise KeyError("message_id")
    if fingerprint and not re.fullmatch("[0-9a-fA-F]{32}", fingerprint):
        raise ValueError('"fingerprint" must be as it was exported, or be left out')
    return _LabelLine(
        header.removeprefix("<").removesuffix(">").encode(errors="replace").decode(),
        bytes.fromhex(fingerprint),
        rule_address,
        annotations,
        {name: getattr(annotations, name) for key, name in _FIELD_BY_KEY.items() if key in record},
    )
