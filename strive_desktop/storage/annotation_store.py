"""Stored annotations and rules, and the revision counter of the labels."""

import json
from collections.abc import Collection, Iterable, Mapping

from strive_desktop.storage.annotations import NO_ANNOTATIONS, Annotations, MessageKey
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_json, encode_list

_LABEL_REVISION_SETTING = "label revision"
_LEARNING_PAUSED_SETTING = "learning paused"


def get_annotations(library: Library, fingerprint: bytes) -> Annotations:
    stored = library.fetch_value("SELECT marks FROM marks WHERE fingerprint = ?", (fingerprint,))
    return Annotations.from_record(json.loads(stored)) if stored else NO_ANNOTATIONS


def get_all_annotations(library: Library) -> dict[MessageKey, Annotations]:
    rows = library.fetch_rows("SELECT fingerprint, message_id, marks FROM marks")
    return {
        MessageKey(fingerprint, header): Annotations.from_record(json.loads(stored))
        for fingerprint, header, stored in rows
    }


def save_annotations(library: Library, annotations: Mapping[MessageKey, Annotations]) -> None:
    """Replace the annotations of each key. Its message need not be in the library."""
    library.execute_many(
        "DELETE FROM marks WHERE fingerprint = ?", [(key.fingerprint,) for key in annotations]
    )
    library.insert_rows(
        "marks",
        [
            {
                "fingerprint": key.fingerprint,
                "message_id": key.internet_message_id,
                "marks": encode_json(value.to_record()),
            }
            for key, value in annotations.items()
            if value != NO_ANNOTATIONS
        ],
    )


def get_rules(library: Library) -> dict[str, bool]:
    """Return whether mail is always (True) or never (False) an action, by address or List-Id."""
    rows = library.fetch_rows("SELECT address, action FROM rules")
    return {address: bool(action) for address, action in rows}


def save_rules(library: Library, rules: Mapping[str, bool | None]) -> None:
    """Replace the rule for each address in `rules`. A value of None deletes it."""
    library.execute(f"DELETE FROM rules WHERE address {IN_LIST}", (encode_list(rules),))
    library.insert_rows(
        "rules",
        [
            {"address": address, "action": action}
            for address, action in rules.items()
            if action is not None
        ],
    )


def find_ids_by_rule_address(library: Library, addresses: Collection[str]) -> list[int]:
    """Return the ids of the messages whose sender or List-Id is in `addresses`."""
    if not addresses:
        return []  # the query scans every message
    return library.fetch_column(
        f"SELECT id FROM messages WHERE sender {IN_LIST} OR mailing_list {IN_LIST}",
        [encode_list(addresses)] * 2,
    )


def find_annotated_ids(library: Library, ids: Iterable[int]) -> list[int]:
    """Return the `ids` whose fingerprint has annotations, or whose sender or list has a rule."""
    return library.fetch_column(
        f"""SELECT id FROM messages WHERE id {IN_LIST} AND (
            fingerprint IN (SELECT fingerprint FROM marks)
            OR sender IN (SELECT address FROM rules)
            OR mailing_list IN (SELECT address FROM rules))""",
        (encode_list(ids),),
    )


def get_labelled_ids(library: Library) -> list[int]:
    """Return the ids of the messages that have a message label or a sentence label."""
    return library.fetch_column(
        "SELECT id FROM marks CROSS JOIN messages USING (fingerprint)"
        " WHERE json_extract(marks, '$.action') IS NOT NULL"
        " OR json_extract(marks, '$.sentences') IS NOT NULL"
    )


def get_label_revision(library: Library) -> int:
    """Return a counter that increases whenever the set of training examples changes."""
    return int(library.get_setting(_LABEL_REVISION_SETTING) or 0)


def increment_label_revision(library: Library) -> None:
    library.set_setting(_LABEL_REVISION_SETTING, get_label_revision(library) + 1)


def increment_label_revision_if_labelled(library: Library, ids: Collection[int]) -> None:
    """Record that the messages with `ids` enter or leave the library, if any is labelled."""
    if ids and not set(get_labelled_ids(library)).isdisjoint(ids):
        increment_label_revision(library)


def is_learning_paused(library: Library) -> bool:
    return bool(library.get_setting(_LEARNING_PAUSED_SETTING))


def set_learning_paused(library: Library, paused: bool) -> None:
    library.set_setting(_LEARNING_PAUSED_SETTING, paused)
