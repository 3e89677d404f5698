"""The append-only backup of the user's annotations, rules and addresses, in label file format."""

import json
import os
from collections.abc import Iterable
from typing import Any

from strive_desktop.storage.database import BACKUP_NAME, Library


def append_to_backup(library: Library, records: Iterable[dict[str, Any]]) -> None:
    path = library.directory / BACKUP_NAME
    path.touch(0o600)
    with path.open("ab") as backup:
        # The newline comes first, so that a line truncated by a crash cannot corrupt the next.
        backup.write("".join(f"\n{json.dumps(record)}" for record in records).encode())
        backup.flush()
        os.fsync(backup.fileno())
