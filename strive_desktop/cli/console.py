"""The arguments, options and output streams that the commands share."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

import typer
lazy from rich import progress as rich_progress
lazy from rich.console import Console

from strive_desktop.services.library import Library, get_default_directory
from strive_desktop.services.progress import Progress, ProgressCallback, ignore_progress

LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: $STRIVE_LIBRARY, else your data folder.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
IdArgument = Annotated[str, typer.Argument(metavar="ID", help="From `list`, or a Message-ID.")]

# The value of a `--library` that precedes the command.
global_library_option: ContextVar[Path | None] = ContextVar("global_library_option", default=None)

_OPTION = re.compile(r"--[a-zA-Z]\S*|-[a-zA-Z]")
_CONTROL_CHARACTERS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def get_library_directory(option: Path | None) -> Path:
    return option or global_library_option.get() or get_default_directory()


def open_library(option: Path | None) -> Library:
    return Library(get_library_directory(option))


def join_query_words(words: list[str] | None) -> str:
    """Join `words` into a query. Reject an unknown option, which would be read as a word."""
    for word in words or ():
        if _OPTION.fullmatch(word):
            raise typer.BadParameter(f"no such option: {word}")
    return " ".join(words or ())


def print_result(text: str = "") -> None:
    """Print a human-readable result on standard output."""
    print(_replace_control_characters(text))


def print_json(record: object) -> None:
    print(json.dumps(record))


def print_notice(text: str) -> None:
    """Print a message that is not part of the result, on standard error."""
    print(_replace_control_characters(text), file=sys.stderr)


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a progress bar, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    with rich_progress.Progress(
        rich_progress.TextColumn("{task.description}"),
        rich_progress.BarColumn(),
        rich_progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("", total=1)

        def update_bar(progress: Progress) -> None:
            bar.update(task, description=progress.format_text(), completed=progress.fraction or 0)

        yield update_bar


def _replace_control_characters(text: str) -> str:
    """Prevent mail from sending escape sequences to the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)
