"""The `strive` command. Heavy modules are imported lazily, so that every command starts fast."""

import io
import multiprocessing
import os
import sys
from pathlib import Path
from typing import Annotated
lazy from importlib import metadata

import typer

from strive_desktop.cli import annotating, ask, evaluate, listing, mailboxes
from strive_desktop.cli.console import (
    LibraryOption,
    get_library_directory,
    global_library_option,
    print_notice,
)
from strive_desktop.errors import StriveError
lazy from strive_desktop.ui.launcher import run_window

app = typer.Typer(
    help="Ranks your mail by what it asks of you. With no command, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"strive {metadata.version('strive-desktop')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _handle_global_options(
    context: typer.Context,
    directory: LibraryOption = None,
    _version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    global_library_option.set(directory)
    if context.invoked_subcommand is None:
        open_window()
    # Typer handles a broken pipe silently; the interpreter's own flush at exit would report it.
    context.call_on_close(lambda: print(end="", flush=True))


def open_window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None,
    directory: LibraryOption = None,
) -> None:
    """Open the window, and import these mailboxes in it."""
    raise typer.Exit(run_window(get_library_directory(directory), paths or []))


# A query may begin with "-", which excludes a word.
_QUERY_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

_labels_app = typer.Typer(help="Export or import labels as JSON Lines.", no_args_is_help=True)
_labels_app.command("export")(annotating.export_labels)
_labels_app.command("import")(annotating.import_labels)

app.command("open")(open_window)
app.command("import")(mailboxes.import_mail)
app.command("list", context_settings=_QUERY_SETTINGS)(listing.list_messages)
app.command("show")(listing.show_message)
app.command("ask", context_settings=_QUERY_SETTINGS)(ask.ask_question)
app.command("export", context_settings=_QUERY_SETTINGS)(listing.export_list)
app.command("label")(annotating.label_message)
app.command("done")(annotating.mark_done)
app.command("snooze")(annotating.snooze_message)
app.command("due")(annotating.set_due_date)
app.command("rule")(annotating.edit_rules)
app.add_typer(_labels_app, name="labels")
app.command("train")(annotating.train_model)
app.command("evaluate")(evaluate.run_evaluation)
app.command("sources")(mailboxes.edit_sources)
app.command("me")(mailboxes.edit_own_addresses)
app.command("recover")(mailboxes.recover_library)


def main() -> None:
    # Work is parallelised by process, so BLAS threads would only oversubscribe the cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    multiprocessing.freeze_support()
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="strive")
    except StriveError as error:
        print_notice(f"strive: {error}")
        sys.exit(1)
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        print_notice(f"strive: {location}{error.strerror or error}")
        sys.exit(1)
