"""Exports a list of to-dos as CSV, iCalendar or Markdown."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

lazy import icalendar

from strive_desktop.errors import StriveError
from strive_desktop.services.formatting import flatten_text, format_task
from strive_desktop.storage import list_queries, messages
from strive_desktop.storage.database import Library
from strive_desktop.storage.list_queries import ListQuery
from strive_desktop.storage.messages import StoredMessage

# Where the list separator is ";", Excel starts a cell after each one, even inside quotes.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?="*[=+\-@＝＋－＠])')
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&#$!]|:(?=//)")


def export_todos(library: Library, query: ListQuery, path: Path) -> int:
    """Write the messages of `query` in the format of the suffix of `path`. Return their count."""
    encode = _ENCODERS.get(path.suffix.lower())
    if encode is None:
        raise StriveError(f"Cannot tell the format of {path.name}: use .csv, .ics or .md.")
    ids = list_queries.list_message_ids(library, replace(query, by_thread=False))
    path.write_bytes(encode(messages.iter_messages(library, ids)))
    return len(ids)


def _encode_csv(todos: Iterable[StoredMessage]) -> bytes:
    def escape_cell(text: str) -> str:
        return _FORMULA_START.sub("'", flatten_text(text))

    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(["task", "due", "from", "subject", "date", "score", "message_id"])
    writer.writerows(
        [
            escape_cell(format_task(message)),
            message.due or "",
            escape_cell(message.sender.format_full()),
            escape_cell(message.subject),
            message.date.isoformat(),
            f"{message.score:.3f}",
            escape_cell(message.internet_message_id or ""),
        ]
        for message in todos
    )
    return output.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark


def _encode_icalendar(todos: Iterable[StoredMessage]) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Strive//To-dos//EN")
    calendar.add("version", "2.0")
    for message in todos:
        origin = f"{flatten_text(message.sender.format_full())}, {message.date.date()}"
        todo = icalendar.Todo()
        todo.add("uid", f"{message.fingerprint.hex()}@strive")  # stable, so a re-import updates it
        todo.add("dtstamp", datetime.now(UTC))
        todo.add("summary", format_task(message))
        todo.add("description", f"{origin}\n{flatten_text(message.subject)}")
        todo.add("status", "COMPLETED" if message.annotations.done else "NEEDS-ACTION")
        if message.due:
            todo.add("due", message.due)
        calendar.add_component(todo)
    return bytes(calendar.to_ical())


def _encode_markdown(todos: Iterable[StoredMessage]) -> bytes:
    def escape_text(text: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", flatten_text(text))

    lines = ["# To do", ""]
    for message in todos:
        checkbox = "[x]" if message.annotations.done else "[ ]"
        due = f" **Due {message.due}**" if message.due else ""
        details = [message.sender.format_short(), message.subject, str(message.date.date())]
        origin = escape_text(", ".join(filter(None, details)))
        lines.append(f"- {checkbox} {escape_text(format_task(message))}{due} ({origin})")
    return "\n".join([*lines, ""]).encode()


_ENCODERS: dict[str, Callable[[Iterable[StoredMessage]], bytes]] = {
    ".csv": _encode_csv,
    ".ics": _encode_icalendar,
    ".md": _encode_markdown,
}
