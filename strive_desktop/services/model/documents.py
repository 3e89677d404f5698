"""Builds the ranker's input from a parsed or a stored message."""

from collections.abc import Sequence

from strive_desktop.mail.message import Message, Span
from strive_desktop.mail.strikethrough import remove_struck_text
from strive_desktop.mail.subjects import is_response
from strive_desktop.ranking.document import Document, HeaderSignal
from strive_desktop.storage.messages import StoredMessage
lazy from strive_desktop.text.authored import Outline


def build_document(message: Message, outline: Outline) -> Document:
    return _assemble_document(
        message, outline.sentences, outline.forwarded_count, _compute_signals(message)
    )


def build_stored_document(message: StoredMessage) -> Document:
    return _assemble_document(message, message.sentences, message.forwarded_count, message.signals)


def _assemble_document(
    message: Message | StoredMessage,
    sentences: Sequence[Span],
    forwarded_count: int,
    signals: HeaderSignal,
) -> Document:
    return Document(
        [remove_struck_text(message.text[start:end]) for start, end in sentences],
        message.subject,
        forwarded_count,
        signals,
        message.sender.email,
        message.mailing_list,
        is_response(message.subject),
    )


def _compute_signals(message: Message) -> HeaderSignal:
    recipient = message.delivered_to
    is_only_in_cc = (
        bool(recipient)
        and any(address.email == recipient for address in message.cc)
        and all(address.email != recipient for address in message.to)
    )
    return HeaderSignal(
        message.is_bulk * HeaderSignal.BULK
        + message.is_automatic * HeaderSignal.AUTOMATIC
        + is_only_in_cc * HeaderSignal.COPIED
    )
