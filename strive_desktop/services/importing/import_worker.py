"""The parallel part of an import: raw messages in, scored records out."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Message, SkipReason
from strive_desktop.mail.parsing import parse_message
from strive_desktop.services.classification import MessageContent, classify_message
from strive_desktop.services.importing.thread_matching import compute_thread_keys
from strive_desktop.services.model.documents import build_document
from strive_desktop.services.model.scoring import Ranker, load_current_ranker
from strive_desktop.services.processes import initialize_worker
from strive_desktop.sources.source import NewCopy, ReadFailure
from strive_desktop.storage.database import Library
from strive_desktop.storage.message_locations import MessageCopy
from strive_desktop.storage.message_writer import MessageRecord, build_record
from strive_desktop.storage.scores import StoredModel
from strive_desktop.text import authored

_GC_THRESHOLD = 50_000  # allocations; parsing creates many short-lived objects and few cycles

_worker_ranker: Ranker


@dataclass
class PreparedBatch:
    model: StoredModel
    records: list[MessageRecord] = field(default_factory=list)
    copies: list[MessageCopy] = field(default_factory=list)  # one for each record
    omissions: list[SkipReason | ReadFailure] = field(default_factory=list)


def prepare_batch(ranker: Ranker, new_copies: Sequence[NewCopy]) -> PreparedBatch:
    batch = PreparedBatch(ranker.model)
    parsed: list[tuple[Message, authored.Outline]] = []
    for raw, digest in new_copies:
        try:
            message = parse_message(raw)
            if isinstance(message, SkipReason):
                batch.omissions.append(message)
                continue
            parsed.append((message, authored.build_outline(message.text, message.subject)))
        except Exception as error:  # noqa: BLE001 - one message must never stop the import
            cause = str(error) if isinstance(error, StriveError) else type(error).__name__
            batch.omissions.append(ReadFailure(str(raw.locator), cause))
        else:
            flags = int(message.flags)
            batch.copies.append(
                MessageCopy(
                    raw.locator, digest, message.folders, flags, message.internet_message_id
                )
            )

    documents = [build_document(message, outline) for message, outline in parsed]
    feature_records = ranker.starter.extract_features(documents)
    for (message, outline), document, feature_record, prediction in zip(
        parsed, documents, feature_records, ranker.predict(feature_records), strict=True
    ):
        content = MessageContent(
            message.text, outline.sentences, message.date.date(), not message.unreadable
        )
        state, thread_keys = classify_message(content, prediction), compute_thread_keys(message)
        batch.records.append(
            build_record(message, outline, document.signals, thread_keys, feature_record, state)
        )
    return batch


def initialize_import_worker(library_directory: Path) -> None:
    global _worker_ranker
    initialize_worker()
    with Library(library_directory) as library:
        _worker_ranker = load_current_ranker(library)
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)


def prepare_batch_in_worker(new_copies: Sequence[NewCopy]) -> PreparedBatch:
    return prepare_batch(_worker_ranker, new_copies)
