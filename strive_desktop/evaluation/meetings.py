"""Reads meetings with questions and reference answers (QMSum), and imports them as mail."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, formataddr
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zlib import crc32

from strive_desktop.errors import StriveError
from strive_desktop.evaluation.corpus import read_records
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.storage.database import Library

_START_DATE = datetime(2020, 1, 1, tzinfo=UTC)


class MeetingTurn(NamedTuple):
    internet_message_id: str
    speaker: str
    text: str


class MeetingQuestion(NamedTuple):
    text: str
    references: list[str]
    relevant_message_ids: frozenset[str]


class Meeting(NamedTuple):
    id: str
    turns: list[MeetingTurn]
    questions: list[MeetingQuestion]


class MeetingThread(NamedTuple):
    subject: str
    turns: list[MeetingTurn]


def read_meetings(path: Path) -> list[Meeting]:
    meetings = []
    for line_number, record in read_records(path):
        try:
            meetings.append(_parse_meeting(record, line_number))
        except ValueError as error:
            raise StriveError(f"{path}, line {line_number}: {error}.") from error
    return meetings


@contextmanager
def open_temporary_library(threads: Iterable[MeetingThread]) -> Iterator[Library]:
    """Yield a library with a message for each turn of `threads`, at one-minute intervals."""
    with TemporaryDirectory() as directory:
        mbox_path = Path(directory, "meetings.mbox")
        mbox_path.write_bytes("".join(_format_mbox_entries(threads)).encode(errors="replace"))
        with Library(Path(directory, "library")) as library:
            import_paths(library, [mbox_path])
            yield library


def _parse_meeting(record: dict[str, Any], line_number: int) -> Meeting:
    match record:
        case {"id": meeting_id, "documents": list(documents), "questions": list(questions)}:
            turns = [
                _parse_turn(document, f"{index}.{line_number}@meeting.example")
                for index, document in enumerate(documents)
            ]
            return Meeting(
                str(meeting_id), turns, [_parse_question(question, turns) for question in questions]
            )
    raise ValueError('a meeting needs "id", and lists of "documents" and "questions"')


def _parse_turn(document: object, message_id: str) -> MeetingTurn:
    match document:
        case {"from": str(speaker), "text": str(text)}:
            return MeetingTurn(message_id, speaker, text)
    raise ValueError('each document needs "from" and "text" as strings')


def _parse_question(record: object, turns: list[MeetingTurn]) -> MeetingQuestion:
    match record:
        case {"question": str(text), "references": list(references), **other_fields} if all(
            isinstance(reference, str) for reference in references
        ):
            relevant_ids = _parse_relevant_ranges(other_fields.get("relevant") or [], turns)
            return MeetingQuestion(text, references, relevant_ids)
    raise ValueError('each question needs "question", and "references" as a list of strings')


def _parse_relevant_ranges(ranges: Any, turns: list[MeetingTurn]) -> frozenset[str]:
    """Return the Message-IDs of the `turns` in the inclusive index `ranges`."""
    try:
        return frozenset(
            turn.internet_message_id for first, last in ranges for turn in turns[first : last + 1]
        )
    except TypeError, ValueError:
        raise ValueError('"relevant" must be a list of [first, last] documents') from None


def _format_mbox_entries(threads: Iterable[MeetingThread]) -> Iterator[str]:
    date = _START_DATE
    for subject, turns in threads:
        for turn in turns:
            date += timedelta(minutes=1)
            name = " ".join(turn.speaker.split()).encode(errors="replace").decode()
            address = f"{crc32(name.encode())}@meeting.example"
            body = f"\n{turn.text}".replace("\nFrom ", "\n>From ")
            yield (
                f"From {address} {date.ctime()}\n"
                f"From: {formataddr((name, address))}\n"
                "To: everyone@meeting.example\n"
                f"Subject: {' '.join(subject.split())}\n"
                f"Date: {format_datetime(date)}\n"
                f"Message-ID: <{turn.internet_message_id}>\n"
                f"References: <{turns[0].internet_message_id}>\n"
                f"Content-Type: text/plain; charset=utf-8\n{body}\n\n"
            )
