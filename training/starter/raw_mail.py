"""Parses the mail files of the public corpora with Strive's parser."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Message, MessageLocator, RawMessage
from strive_desktop.mail.parsing import parse_message


def load_spamassassin_messages(spamassassin_directory: Path, pattern: str) -> dict[str, Message]:
    """Load the subdirectories that match `pattern`. Keys have the form "easy-ham-1/00012"."""
    paths = sorted(spamassassin_directory.glob(f"{pattern}/*.txt"))
    if not paths:
        raise StriveError(f"{spamassassin_directory} has no {pattern}/*.txt.")
    files = ((f"{path.parent.name}/{path.name[:5]}", path.read_bytes()) for path in paths)
    return dict(parse_mail_files(files))


def parse_mail_files(files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, Message]]:
    """Yield the name and the message of each (name, content) pair in `files`."""
    for name, data in files:
        try:
            message = parse_message(
                RawMessage(re.sub(rb"\AFrom .*\n", b"", data), MessageLocator(name))
            )
        except StriveError:
            continue  # the corpora contain a few files that are not mail
        if isinstance(message, Message):
            yield name, message


def is_held_out(message: Message) -> bool:
    """Return whether `message` is from the Irish Linux Users' Group.

    Its mail is excluded from all training, to test generalisation to another organisation.
    """
    return "linux.ie" in message.mailing_list or "[ILUG" in message.subject
