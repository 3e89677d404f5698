"""Times `strive` against notmuch and mu, and at increasing library sizes.

python -m benchmarks.speed WORK_DIRECTORY --spamassassin DIRECTORY
"""

import argparse
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import mailboxes
from benchmarks.measurement import (
    STRIVE_COMMAND,
    Measurement,
    get_disk_megabytes,
    measure_command,
    print_table,
)
from strive_desktop.services import commands
from strive_desktop.storage import messages
from strive_desktop.storage.database import Library

type MessageFactory = Callable[[], Iterable[bytes]]
_LIBRARY_SIZES = (2_000, 20_000, 200_000)
_LABEL_COUNT = 500
_LARGE_MBOX_BYTES = 5e9


def recreate_directory(directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


def ensure_mailbox(path: Path, get_messages: MessageFactory) -> Path:
    """Write `path` unless it exists: an mbox if it has a suffix, otherwise a Maildir."""
    if not path.exists():
        (mailboxes.write_mbox if path.suffix else mailboxes.write_maildir)(path, get_messages())
    return path


def measure_strive_import(source: Path, output_directory: Path) -> Measurement:
    return measure_command(
        *STRIVE_COMMAND, "import", source, "--library", recreate_directory(output_directory)
    )


def measure_notmuch_new(source: Path, output_directory: Path) -> Measurement:
    config = recreate_directory(output_directory) / "config"
    config.write_text(
        f"[database]\npath={output_directory}\nmail_root={source}\n", encoding="utf-8"
    )
    return measure_command("notmuch", "new", env=os.environ | {"NOTMUCH_CONFIG": str(config)})


def measure_mu_index(source: Path, output_directory: Path) -> Measurement:
    measure_command(
        "mu", "init", f"--muhome={recreate_directory(output_directory)}", f"--maildir={source}"
    )
    return measure_command("mu", "index", f"--muhome={output_directory}")


def benchmark_indexers(
    work_directory: Path, corpora: dict[str, MessageFactory], run_count: int
) -> Iterator[list[str]]:
    for name, get_messages in corpora.items():
        maildir = ensure_mailbox(work_directory / name, get_messages)
        mbox = ensure_mailbox(work_directory / f"{name}.mbox", get_messages)
        candidates = {
            "strive": (measure_strive_import, maildir),
            "mbox": (measure_strive_import, mbox),
            "notmuch": (measure_notmuch_new, maildir),
            "mu": (measure_mu_index, maildir),
        }
        # The minimum over runs, because the indexers' disk wait time varies widely.
        seconds = {
            candidate: min(
                measure(source, work_directory / candidate).seconds for _ in range(run_count)
            )
            for candidate, (measure, source) in candidates.items()
        }
        yield [
            f"{name}: {len(os.listdir(maildir / 'new')):,}, {get_disk_megabytes(maildir):.0f} MB",
            *(f"{duration:.1f} s" for duration in seconds.values()),
            *(f"{seconds[candidate] / seconds['strive']:.1f}×" for candidate in ("notmuch", "mu")),
            *(
                f"{get_disk_megabytes(work_directory / candidate):.0f} MB"
                for candidate in ("strive", "notmuch")
            ),
        ]


def benchmark_library_sizes(
    work_directory: Path, enron_messages: list[bytes]
) -> Iterator[list[str]]:
    for message_count in _LIBRARY_SIZES:
        source = ensure_mailbox(
            work_directory / f"enron-{message_count}",
            partial(mailboxes.repeat_messages, enron_messages, message_count),
        )
        output_directory = work_directory / f"library-{message_count}"
        import_cost = measure_strive_import(source, output_directory)
        library_option = ("--library", output_directory)
        rescan_cost = min(
            measure_command(*STRIVE_COMMAND, "import", source, *library_option) for _ in range(3)
        )
        list_cost = min(
            measure_command(*STRIVE_COMMAND, "list", "--limit", "20", *library_option)
            for _ in range(5)
        )
        ask_cost = measure_command(
            *STRIVE_COMMAND, "ask", "What was decided about the gas contract?", *library_option
        )
        add_synthetic_labels(output_directory, message_count)
        train_cost = measure_command(*STRIVE_COMMAND, "train", *library_option)
        yield [
            f"{message_count:,}",
            f"{import_cost.seconds:.1f} s",
            f"{import_cost.peak_megabytes:.0f} MB",
            *(f"{cost.seconds:.2f} s" for cost in (rescan_cost, list_cost, ask_cost)),
            f"{train_cost.seconds:.1f} s",
        ]


def add_synthetic_labels(library_directory: Path, message_count: int) -> None:
    """Add `_LABEL_COUNT` arbitrary labels, which serve only to time retraining."""
    ids = list(range(1, message_count, message_count // _LABEL_COUNT))
    with Library(library_directory) as library:
        for message in messages.load_messages(library, ids):
            commands.label_messages(library, [message.id], "?" in message.text)


def benchmark_large_mbox(work_directory: Path, get_messages: MessageFactory) -> list[str]:
    def generate_messages() -> Iterator[bytes]:
        sample = list(get_messages())
        return mailboxes.repeat_messages(
            sample, int(_LARGE_MBOX_BYTES * len(sample) / sum(map(len, sample)))
        )

    source = ensure_mailbox(work_directory / "huge.mbox", generate_messages)
    cost = measure_strive_import(source, work_directory / "strive")
    return [
        f"{source.stat().st_size / 1e9:.1f} GB",
        f"{cost.seconds:.0f} s",
        f"{cost.peak_megabytes:.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "work", type=Path, help="a directory with 15 GB free; its mailboxes are reused"
    )
    parser.add_argument(
        "--spamassassin", type=Path, required=True, help="the corpus's data directory"
    )
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=["indexers", "growth", "huge"])
    options = parser.parse_args()
    work_directory = options.work.resolve()
    work_directory.mkdir(parents=True, exist_ok=True)
    enron_messages = list(
        mailboxes.read_enron_messages(options.data / "mail" / "enron-inboxes.tar.xz")
    )
    corpora: dict[str, MessageFactory] = {
        "enron": lambda: enron_messages,
        "spamassassin": lambda: mailboxes.read_spamassassin_messages(options.spamassassin),
        "current": lambda: mailboxes.generate_modern_messages(enron_messages, 10_000),
    }
    if options.only in (None, "indexers"):
        header = "Mail|Strive|Strive, as one mbox|notmuch|mu|vs notmuch|vs mu|Library|notmuch's"
        print_table(header.split("|"), benchmark_indexers(work_directory, corpora, options.runs))
    if options.only in (None, "growth"):
        header = "Messages|Import|Its memory|Rescan|List 20|Ask|Retrain on 500 labels and rescore"
        print_table(header.split("|"), benchmark_library_sizes(work_directory, enron_messages))
    if options.only in (None, "huge"):
        row = benchmark_large_mbox(work_directory, corpora["current"])
        print_table(["One mbox", "Import", "Its memory"], [row])


if __name__ == "__main__":
    main()
