"""Writes one batch of an import to the library."""

from collections.abc import Sequence

from strive_desktop.services import message_state
from strive_desktop.services.importing.import_worker import PreparedBatch
from strive_desktop.services.user_data import UserData, save_user_data
from strive_desktop.sources.source import INCOMPLETE_STAMP, ContainerUpdate
from strive_desktop.storage import annotation_store, message_locations, message_writer, messages
from strive_desktop.storage.annotations import NO_ANNOTATIONS
from strive_desktop.storage.database import Library


def write_batch(
    library: Library, source_id: int, batch: PreparedBatch, updates: Sequence[ContainerUpdate]
) -> list[int]:
    """Store `batch` and advance the source's cursor by `updates`. Return the new messages' ids."""
    stamps = dict.fromkeys((copy.locator.path for copy in batch.copies), INCOMPLETE_STAMP)
    stamps |= {update.path: update.stamp for update in updates}
    message_locations.save_file_stamps(library, source_id, stamps)
    ids, new_ids = message_writer.insert_messages(library, batch.records, source_id, batch.model)
    copies = list(zip(ids, batch.copies, strict=True))
    message_locations.add_copies(library, source_id, copies, new_ids)
    # Workers classify without user data, which may predate the message.
    annotated_ids = annotation_store.find_annotated_ids(library, new_ids)
    message_state.reapply_annotations(library, annotated_ids)
    annotation_store.increment_label_revision_if_labelled(library, annotated_ids)
    for update in updates:
        if update.moved_offsets:
            message_locations.move_copies(library, source_id, update.path, update.moved_offsets)
        if update.removed_digests:
            _remove_copies(library, source_id, update)
    return new_ids


def _remove_copies(library: Library, source_id: int, update: ContainerUpdate) -> None:
    path = update.path
    if offsets := message_locations.delete_copies(library, source_id, path, update.removed_digests):
        # Only the last message of a file can have been read while it was partly written.
        last_id = max(offsets, key=offsets.__getitem__)
        if successor_id := message_locations.find_message_at(
            library, source_id, path, offsets[last_id]
        ):
            _replace_if_truncated(library, last_id, successor_id)


def _replace_if_truncated(library: Library, old_id: int, new_id: int) -> None:
    """Delete the old message if it is a truncated read of the new one, moving its annotations."""
    old, new = messages.load_messages(library, [old_id, new_id])
    is_annotated = old.annotations != NO_ANNOTATIONS
    has_same_headers = (
        old.internet_message_id == new.internet_message_id
        and old.sender == new.sender
        and old.subject == new.subject
    )
    is_cut_in_headers = len(old.text.split()) <= 1 and not old.attachments and not is_annotated
    if old.is_present or not (is_cut_in_headers or (has_same_headers and old.date == new.date)):
        return
    if has_same_headers and is_annotated and new.annotations == NO_ANNOTATIONS:
        save_user_data(library, UserData({new.key: old.annotations, old.key: NO_ANNOTATIONS}))
    message_writer.delete_messages(library, [old_id])
