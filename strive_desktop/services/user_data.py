"""The one write path for user data: annotations, rules and own addresses.

Each write is atomic, updates the state that depends on it, and is appended to the backup.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from strive_desktop.services import message_state
from strive_desktop.storage import annotation_store, identities, messages
from strive_desktop.storage.annotations import Annotations, MessageKey
from strive_desktop.storage.backup import append_to_backup
from strive_desktop.storage.database import Library


@dataclass(frozen=True)
class UserData:
    annotations: Mapping[MessageKey, Annotations] = field(default_factory=dict)
    rules: Mapping[str, bool | None] = field(default_factory=dict)  # None: there is no rule
    addresses: Mapping[str, bool] = field(default_factory=dict)  # True: it is the user's

    def __len__(self) -> int:
        return len(self.annotations) + len(self.rules) + len(self.addresses)

    def subtract(self, other: UserData) -> UserData:
        """Return the entries whose values differ in `other`, which has the same keys."""
        return UserData(
            _select_different(self.annotations, other.annotations),
            _select_different(self.rules, other.rules),
            _select_different(self.addresses, other.addresses),
        )

    def to_records(self) -> list[dict[str, Any]]:
        """Return the entries as the lines of a label file."""
        return [
            *(key.to_record() | value.to_record() for key, value in self.annotations.items()),
            *({"rule": address, "action": action} for address, action in self.rules.items()),
            *({"address": address, "own": own} for address, own in self.addresses.items()),
        ]


class Change(NamedTuple):
    """The entries that a command changed, with their old and new values."""

    before: UserData
    after: UserData


def save_user_data(library: Library, data: UserData) -> Change:
    """Store the entries of `data`. An annotated message need not be in the library yet."""
    with library.transaction():
        previous = _load_current_values(library, data)
        annotation_store.save_annotations(library, data.annotations)
        annotation_store.save_rules(library, data.rules)
        fingerprints = (key.fingerprint for key in data.annotations)
        affected_ids = {
            *messages.find_by_fingerprints(library, fingerprints).values(),
            *annotation_store.find_ids_by_rule_address(library, data.rules),
        }
        message_state.reapply_annotations(library, sorted(affected_ids))
        if _get_labels(previous) != _get_labels(data):
            annotation_store.increment_label_revision(library)
        addresses = {}
        if data.addresses:
            identities.save_addresses(library, data.addresses)
            identities.update_ownership(library)
            # Inferred addresses too: a recovered library that knew only an alias would infer none.
            addresses = identities.get_addresses(library)
        append_to_backup(library, UserData(data.annotations, data.rules, addresses).to_records())
    return Change(previous.subtract(data), data.subtract(previous))


def undo_change(library: Library, change: Change) -> Change:
    """Restore the values that `change` replaced, except those that were edited again since."""
    before, after = change
    with library.transaction():
        current = _load_current_values(library, after)
        edited_since = current.subtract(after)
        annotations = {
            key: value.revert_edit(before.annotations[key], after.annotations[key])
            for key, value in current.annotations.items()
        }
        rules = {key: old for key, old in before.rules.items() if key not in edited_since.rules}
        # An address has two states, so a later edit has already restored its old value.
        return save_user_data(library, UserData(annotations, rules, before.addresses))


def _load_current_values(library: Library, data: UserData) -> UserData:
    """Return the stored value for each key of `data`."""
    rules, addresses = annotation_store.get_rules(library), identities.get_addresses(library)
    return UserData(
        {
            key: annotation_store.get_annotations(library, key.fingerprint)
            for key in data.annotations
        },
        {address: rules.get(address) for address in data.rules},
        {address: addresses.get(address, False) for address in data.addresses},
    )


def _get_labels(data: UserData) -> list[object]:
    return [(value.label, value.spans) for value in data.annotations.values()]


def _select_different[Key, Value](
    values: Mapping[Key, Value], others: Mapping[Key, Value]
) -> dict[Key, Value]:
    return {key: value for key, value in values.items() if value != others[key]}
