"""Threading rules: by References, then Gmail's thread id, then subject and participants."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from strive_desktop.mail import subjects
from strive_desktop.mail.digest import compute_digest
from strive_desktop.mail.message import Message
from strive_desktop.storage import threads
from strive_desktop.storage.database import Library
from strive_desktop.storage.threads import SubjectCandidate, ThreadKeys

_MAX_REPLY_DELAY_SECONDS = 60 * 24 * 3600
_MAX_PARENT_CANDIDATES = 50


def compute_thread_keys(message: Message) -> ThreadKeys:
    # A parent's own References continue the chain, so the root and the nearest three suffice.
    identifiers = [
        message.internet_message_id,
        *message.references[:1],
        *message.references[1:][-3:],
    ]
    if message.gmail_thread_id:
        identifiers.append(f"gmail {message.gmail_thread_id}")
    prefixes, subject = subjects.split_prefixes(message.subject)
    subject = " ".join(subject.casefold().split())
    has_parent = bool(message.references or message.gmail_thread_id)
    return ThreadKeys(
        references=[compute_digest(each.encode()) for each in identifiers if each],
        subject=compute_digest(subject.encode()) if subject else None,
        needs_subject_match=bool(prefixes and subject) and not has_parent,
    )


def link_by_subject(library: Library) -> None:
    """Join each reply that names no parent to the last message with its subject and participants.

    Call this after an import, when every possible parent has been stored.
    """
    with library.transaction():
        pairs = []
        for _, group in groupby(
            threads.take_subject_candidates(library), attrgetter("subject_key")
        ):
            earlier: list[SubjectCandidate] = []
            for candidate in group:
                if candidate.needs_subject_match and (parent := _find_parent(earlier, candidate)):
                    pairs.append((candidate.thread, parent.thread))
                earlier.append(candidate)
        threads.merge_threads(library, pairs)


def _find_parent(
    earlier: Sequence[SubjectCandidate], reply: SubjectCandidate
) -> SubjectCandidate | None:
    for parent in reversed(earlier[-_MAX_PARENT_CANDIDATES:]):
        if reply.timestamp - parent.timestamp > _MAX_REPLY_DELAY_SECONDS:
            break
        # The user takes part in every message, so one shared participant is no evidence,
        # unless a message has no recipients.
        required_count = min(2, len(reply.participants), len(parent.participants))
        if len(reply.participants & parent.participants) >= required_count:
            return parent
    return None
