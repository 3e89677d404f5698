"""Commands that manage the library's sources, the user's addresses and recovery."""

from pathlib import Path
from typing import Annotated

import typer

from strive_desktop.cli.console import (
    JsonOption,
    LibraryOption,
    get_library_directory,
    open_library,
    print_json,
    print_notice,
    print_result,
    show_progress_bar,
)
from strive_desktop.errors import StriveError
from strive_desktop.services import queries
lazy from strive_desktop.services import commands, mailboxes, recovery
lazy from strive_desktop.services.importing import importer


def import_mail(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None,
    as_json: JsonOption = False,
    directory: LibraryOption = None,
) -> None:
    """Import and rank mail files or folders. With no PATH, check every source for new mail."""
    with open_library(directory) as library, show_progress_bar() as on_progress:
        if paths:
            report = importer.import_paths(library, paths, on_progress)
        elif queries.list_sources(library):
            report = importer.rescan_sources(library, None, on_progress)
        else:
            raise StriveError("Name a mail file or folder to import.")
    if addresses := ", ".join(report.inferred_addresses):
        print_notice(f"Mail from {addresses} is taken as your own. `strive me` corrects that.")
    for location, cause in report.read_failures:
        print_notice(f"{location}: {cause}")
    if as_json:
        print_json(
            {
                "added": len(report.added_ids),
                "already_imported": report.duplicate_count,
                "skipped": report.skipped,
                "unreadable": [
                    {"place": location, "cause": cause} for location, cause in report.read_failures
                ],
            }
        )
    elif report.added_ids or report.duplicate_count or report.skipped or not report.source_errors:
        print_result(report.format_summary())
    if report.source_errors:
        raise StriveError("\n".join(report.source_errors))


def edit_sources(
    remove: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Forget this source and its text. Labels are kept."),
    ] = None,
    as_json: JsonOption = False,
    directory: LibraryOption = None,
) -> None:
    """List the imported mailboxes, or remove one from the library."""
    with open_library(directory) as library:
        if remove:
            count = mailboxes.remove_source(library, mailboxes.resolve_source_path(remove))
            print_notice(f"Removed {count:,} messages from the library.")
            return
        for source in queries.list_sources(library):
            count = queries.count_source_messages(library, source)
            if as_json:
                print_json({"path": str(source.path), "messages": count})
            else:
                print_result(f"{count:>9,}  {source.path}")


def edit_own_addresses(
    add: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="It is mine.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="It is not.")] = None,
    directory: LibraryOption = None,
) -> None:
    """List or correct your own addresses. Mail from them is no task for you."""
    with open_library(directory) as library:
        if corrections := dict.fromkeys(add or (), True) | dict.fromkeys(remove or (), False):
            commands.set_own_addresses(library, corrections)
        for address in queries.get_own_addresses(library):
            print_result(address)


def recover_library(directory: LibraryOption = None) -> None:
    """Set a damaged library aside, and start a new one with the backed-up labels."""
    quarantine_directory, report = recovery.recover_library(get_library_directory(directory))
    print_result(f"The damaged library is now in {quarantine_directory}.")
    print_result(f"{report.format_summary()}\nImport your mail again.")
