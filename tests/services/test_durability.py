"""Committed labels survive concurrent writers and crashes."""

import random
import subprocess
import sys
from functools import partial

from strive_desktop.services import commands
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.services.model import model_status
from strive_desktop.services.processes import ProcessJob
from strive_desktop.storage import annotation_store, messages
from strive_desktop.storage.database import Library
from tests.mailboxes import (
    build_mbox,
    build_message,
    import_messages,
    list_names,
    load_named_message,
)

# Imports, labels and retrains, printing each labelled id and finally the count of SQL statements.
# After `max_statements` statements it exits with status 9, without any clean-up.
CRASH_SCRIPT = """
import os, sys
from pathlib import Path
from strive_desktop.services.importing import importer
from strive_desktop.services.model import training
from strive_desktop.services import commands
from strive_desktop.storage.database import Library

directory, mbox_path, max_statements = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
statement_count = 0

def count_statement(sql):
    global statement_count
    statement_count += 1
    if statement_count > max_statements:
        os._exit(9)

with Library(directory) as library:
    library._connection.set_trace_callback(count_statement)
    importer.import_paths(library, [mbox_path])
    for message_id in (1, 2, 3):
        commands.label_messages(library, [message_id], False)
        print(message_id, flush=True)
    training.retrain_model(library)
print(statement_count)
"""


def test_crash_at_any_statement_loses_no_label_and_duplicates_no_message(tmp_path):
    mbox_path = tmp_path / "in.mbox"
    mbox_path.write_bytes(build_mbox(*(build_message(name) for name in "abcd")))

    def run_crash_script(directory, max_statements):
        command = [sys.executable, "-c", CRASH_SCRIPT, directory, mbox_path, str(max_statements)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    statement_count = int(run_crash_script(tmp_path / "complete", 100_000).stdout.split()[-1])
    for decile in range(10):
        directory = tmp_path / f"crashed{decile}"
        fraction = (decile + random.Random(decile).random()) / 10
        process = run_crash_script(directory, int(statement_count * fraction))
        assert process.returncode == 9
        committed_ids = set(map(int, process.stdout.split()))
        with Library(directory) as library:
            library.verify_integrity()
            import_paths(library, [mbox_path])
            assert sorted(list_names(library)) == list("abcd")
            assert committed_ids <= set(annotation_store.get_labelled_ids(library))
            assert not model_status.has_stale_scores(library)


def test_label_saved_during_concurrent_imports_is_kept(library, tmp_path):
    import_messages(library, build_message("a"))
    template = build_message("NAME")
    path = tmp_path / "big.mbox"
    path.write_bytes(build_mbox(*(template.replace(b"NAME", b"m%d" % i) for i in range(1000))))
    jobs = [ProcessJob(library.directory, partial(import_paths, paths=[path])) for _ in range(2)]
    reports = [job.wait(lambda _: commands.label_messages(library, [1], False)) for job in jobs]
    assert sum(len(report.added_ids) for report in reports) == 1000
    assert messages.count_messages(library) == 1001
    assert load_named_message(library, "a").annotations.label is False
    library.verify_integrity()


def test_library_inside_its_source_loses_no_label(library, tmp_path):
    (tmp_path / "in.mbox").write_bytes(build_mbox(build_message("a"), build_message("b")))
    import_paths(library, [tmp_path])
    command = [sys.executable, "-m", "strive_desktop", "--library", library.directory]
    subprocess.run([*command, "label", "1", "none"], check=True)
    commands.label_messages(library, [2], False)
    assert subprocess.run([*command, "list"], capture_output=True, check=True).stdout == b""
