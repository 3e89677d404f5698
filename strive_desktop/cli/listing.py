"""Commands that list, show and export messages."""

import shutil
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from strive_desktop.cli.console import (
    IdArgument,
    JsonOption,
    LibraryOption,
    join_query_words,
    open_library,
    print_json,
    print_notice,
    print_result,
)
from strive_desktop.services import queries
from strive_desktop.services.formatting import flatten_text, format_task
from strive_desktop.services.model import training
from strive_desktop.services.queries import ListQuery, Order, StoredMessage, View
lazy from strive_desktop.services.model.explanations import explain_score
lazy from strive_desktop.services.todo_export import export_todos
lazy from strive_desktop.text.authored import extract_authored_text

QueryArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[QUERY]", help="Words, and operators such as from:")
]

_LABEL_NAMES = {True: "action", False: "not an action", None: ""}
_ROW_INDENT = " " * 13


def list_messages(
    query: QueryArgument = None,
    list_all: Annotated[bool, typer.Option("--all", help="Every imported message.")] = False,
    view: Annotated[View, typer.Option(help="Which of the window's views.")] = View.NEEDS_ACTION,
    order: Annotated[Order, typer.Option(help="What to sort by.")] = Order.SCORE,
    limit: Annotated[int | None, typer.Option(min=0, max=10**9, metavar="N")] = None,
    with_text: Annotated[
        bool, typer.Option("--text", help="Include what the sender wrote.")
    ] = False,
    as_json: JsonOption = False,
    directory: LibraryOption = None,
) -> None:
    """List open action mail, best first."""
    list_query = ListQuery(View.ALL if list_all else view, join_query_words(query), order)
    with open_library(directory) as library:
        training.ensure_current_scores(library)
        ids = queries.list_message_ids(library, list_query, limit)
        for message in queries.iter_messages(library, ids):
            if as_json:
                print_json(_build_record(message, with_text))
            else:
                _print_row(message, with_text)
        if not ids and not as_json:
            has_mail = queries.get_max_message_id(library)
            print_notice(
                "Nothing to list."
                if has_mail
                else "The library is empty. Run `strive import PATH`."
            )


def show_message(
    identifier: IdArgument, as_json: JsonOption = False, directory: LibraryOption = None
) -> None:
    """Show one message, with its highlights and the reasons for its score."""
    with open_library(directory) as library:
        training.ensure_current_scores(library)
        message = queries.load_message(library, queries.resolve_message_id(library, identifier))
        folders = queries.get_message_folders(library, message.id)
        explanation = explain_score(library, message.id)
    sentences = _build_sentence_records(message)
    attachments = [attachment.name for attachment in message.attachments]
    if as_json:
        details = {"folders": folders, "attachments": attachments, "sentences": sentences}
        print_json(_build_record(message, with_text=True) | details | {"why": asdict(explanation)})
        return
    headers = {
        "From": message.sender.format_full(),
        "To": ", ".join(address.format_full() for address in message.to),
        "Cc": ", ".join(address.format_full() for address in message.cc),
        "Date": message.date.isoformat(" ", "minutes"),
        "Subject": message.subject,
        "Folders": ", ".join(folders),
        "Attached": ", ".join(attachments),
        "Score": f"{message.score:.0%}",
        "Label": _LABEL_NAMES[message.annotations.action],
        "Due": str(message.due or ""),
    }
    for name, value in headers.items():
        if value:
            print_result(f"{name + ':':<10}{flatten_text(value)}")
    print_result(f"\n{message.unreadable}" if message.unreadable else "")
    for sentence in sentences:
        marker = ">>" if sentence["action"] else "  "
        print_result(
            f"{marker} {sentence['number']:>3} {sentence['score']:>4.0%}  {sentence['text']}"
        )
    print_result("\nWhy?")
    for line in explanation.format_lines():
        print_result(f"  {line}")


def export_list(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .csv, .ics or .md file.")],
    query: QueryArgument = None,
    directory: LibraryOption = None,
) -> None:
    """Export the open to-dos."""
    with open_library(directory) as library:
        training.ensure_current_scores(library)
        count = export_todos(library, ListQuery(search=join_query_words(query)), file)
    print_notice(f"Exported {count:,} to-dos to {file}.")


def _build_record(message: StoredMessage, with_text: bool) -> dict[str, Any]:
    record = {
        "id": message.id,
        "message_id": message.internet_message_id,
        "thread": message.thread,
        "from": message.sender.format_full(),
        "to": [address.format_full() for address in message.to],
        "subject": message.subject,
        "date": message.date.isoformat(),
        "score": message.score,
        "label": message.annotations.action,
        "actions": [
            {"text": text, "score": score, "due": due and due.isoformat()}
            for _, text, score, due in message.highlights
        ],
        "due": message.due and message.due.isoformat(),
        "done": message.annotations.done,
        "mine": bool(message.is_own),
        "replied": bool(message.has_reply),
        "unreadable": message.unreadable,
    }
    if with_text:
        record["text"] = extract_authored_text(message.text, message.segments)
    return record


def _build_sentence_records(message: StoredMessage) -> list[dict[str, Any]]:
    scored_sentences = zip(message.sentences, message.sentence_scores, strict=True)
    return [
        {
            "number": number,
            "text": flatten_text(message.text[span.start : span.end]),
            "score": score,
            "action": any(span.overlaps(highlight.span) for highlight in message.highlights),
        }
        for number, (span, score) in enumerate(scored_sentences, 1)
    ]


def _print_row(message: StoredMessage, with_text: bool) -> None:
    label = {True: "yes", False: "no", None: f"{message.score:.0%}"}[message.annotations.action]
    due = f"due {message.due}  " if message.due else ""
    heading = flatten_text(f"{message.sender.format_short()}: {message.subject}")
    print_result(f"{message.id:>6} {label:>4}  {message.date.date()}  {due}{heading}")
    if message.highlights or message.unreadable:
        width = max(shutil.get_terminal_size((200, 0)).columns - len(_ROW_INDENT), 20)
        print_result(_ROW_INDENT + textwrap.shorten(format_task(message), width, placeholder="…"))
    if with_text:
        text = extract_authored_text(message.text, message.segments)
        print_result(f"\n{textwrap.indent(text, _ROW_INDENT)}\n")
