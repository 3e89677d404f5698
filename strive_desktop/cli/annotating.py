"""Commands that annotate messages, move label files and train the model."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from strive_desktop.cli.console import (
    IdArgument,
    LibraryOption,
    open_library,
    print_notice,
    print_result,
    show_progress_bar,
)
from strive_desktop.errors import StriveError
from strive_desktop.services import queries
from strive_desktop.services.formatting import format_count
lazy from strive_desktop.services import commands, label_files
lazy from strive_desktop.services.model import training

FileArgument = Annotated[Path, typer.Argument(metavar="FILE")]


class LabelChoice(StrEnum):
    ACTION = "action"
    NONE = "none"
    CLEAR = "clear"


class RuleChoice(StrEnum):
    ALWAYS = "always"
    NEVER = "never"
    CLEAR = "clear"


_ACTION_BY_CHOICE = {"action": True, "always": True, "none": False, "never": False, "clear": None}
_MAX_REPORTED_LINES = 20  # of each kind; the summary counts them all


def label_message(
    identifier: IdArgument,
    choice: Annotated[
        LabelChoice, typer.Argument(metavar="action|none|clear", case_sensitive=False)
    ],
    sentence: Annotated[
        int | None, typer.Option(metavar="N", help="Label this sentence, as numbered by `show`.")
    ] = None,
    directory: LibraryOption = None,
) -> None:
    """Label a message, or one of its sentences. `train` then learns from it."""
    action = _ACTION_BY_CHOICE[choice]
    with open_library(directory) as library:
        message = queries.load_message(library, queries.resolve_message_id(library, identifier))
        if sentence is None:
            change = commands.label_messages(library, [message.id], action)
        elif 1 <= sentence <= len(message.sentences):
            span = message.sentences[sentence - 1]
            change = commands.label_span(library, message.id, span, action)
        else:
            count = len(message.sentences)
            raise StriveError(f"Message {message.id} has {count} sentences, numbered from 1.")
    _report_change(change)


def mark_done(
    identifiers: Annotated[list[str], typer.Argument(metavar="ID...")],
    undo: Annotated[bool, typer.Option("--undo", help="Open them again.")] = False,
    directory: LibraryOption = None,
) -> None:
    """Mark messages as done. This teaches the model nothing."""
    with open_library(directory) as library:
        ids = [queries.resolve_message_id(library, identifier) for identifier in identifiers]
        _report_change(commands.set_done(library, ids, done=not undo))


def snooze_message(
    identifier: IdArgument,
    until: Annotated[str, typer.Argument(metavar="YYYY-MM-DD|clear")],
    directory: LibraryOption = None,
) -> None:
    """Hide a to-do until a day begins."""
    day = None if until == "clear" else _parse_date(until)
    with open_library(directory) as library:
        message_id = queries.resolve_message_id(library, identifier)
        _report_change(commands.snooze_messages(library, [message_id], day))


def set_due_date(
    identifier: IdArgument,
    day: Annotated[str, typer.Argument(metavar="YYYY-MM-DD|none|clear")],
    directory: LibraryOption = None,
) -> None:
    """Set a to-do's due date. `clear` goes back to the date in its text."""
    due: commands.DueDateOverride = (
        None if day == "clear" else "none" if day == "none" else _parse_date(day)
    )
    with open_library(directory) as library:
        message_id = queries.resolve_message_id(library, identifier)
        _report_change(commands.set_due_date(library, [message_id], due))


def edit_rules(
    address: Annotated[str | None, typer.Argument(help="A sender's address or a List-Id.")] = None,
    choice: Annotated[RuleChoice | None, typer.Argument(metavar="[always|never|clear]")] = None,
    directory: LibraryOption = None,
) -> None:
    """Say that mail from a sender or list is always, or never, an action. Alone, list the rules."""
    with open_library(directory) as library:
        if address and choice:
            commands.set_rule(library, address, _ACTION_BY_CHOICE[choice])
        elif address:
            raise typer.BadParameter("say always, never or clear after the address")
        for rule_address, action in queries.get_rules(library).items():
            print_result(f"{RuleChoice.ALWAYS if action else RuleChoice.NEVER:<7}{rule_address}")


def export_labels(file: FileArgument, directory: LibraryOption = None) -> None:
    """Write all labels, done marks, dates and rules to FILE."""
    with open_library(directory) as library:
        print_notice(f"Exported {label_files.export_labels(library, file):,} lines to {file}.")


def import_labels(file: FileArgument, directory: LibraryOption = None) -> None:
    """Read labels from FILE. A line can be as short as {"message_id": "...", "action": true}."""
    with open_library(directory) as library:
        report = label_files.import_labels(library, file)
    for lines in (report.invalid_lines, report.unmatched_lines):
        for line in lines[:_MAX_REPORTED_LINES]:
            print_notice(line)
    print_notice(report.format_summary())
    if report.invalid_lines or (report.unmatched_lines and not report.applied_count):
        raise typer.Exit(1)


def train_model(
    reset: Annotated[
        bool, typer.Option("--reset", help="Use the starter model until the next `train`.")
    ] = False,
    directory: LibraryOption = None,
) -> None:
    """Learn from your labels, and rescore every message."""
    with open_library(directory) as library, show_progress_bar() as on_progress:
        if reset:
            training.reset_model(library, on_progress)
        count = 0 if reset else training.retrain_model(library, (), on_progress)
    learned = f"Learned from {format_count(count, 'labelled message')}."
    print_notice(learned if count else "Using the starter model.")


def _report_change(change: commands.Change) -> None:
    count = len(change.after.annotations)
    print_notice(f"Changed {format_count(count, 'message')}." if count else "Nothing changed.")


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise StriveError(f"Write the date as YYYY-MM-DD, not {text!r}.") from None
