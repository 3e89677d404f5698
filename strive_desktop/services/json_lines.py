"""Reads the JSON Lines of label files and corpora, in the encodings that users save them in."""

import io
import json
import re
from collections.abc import Iterator
from compression import gzip, zlib
from pathlib import Path
from typing import Any

from strive_desktop.errors import StriveError

MAX_FILE_BYTES = 256 << 20

_SINGLE_DOCUMENT = re.compile(r"\s*+(?:\[|\{[ \t]*+[\r\n]\s)")  # an array, or an indented object


def read_numbered_lines(path: Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield the non-blank lines of `path`, which may be gzipped. `errors` is as for `decode`."""
    open_file = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with open_file(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise StriveError(
                f"{path} is over {MAX_FILE_BYTES >> 20} MB, the limit for JSON Lines."
            )
        text = data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        raise StriveError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise StriveError(f"Cannot read {path}: {cause}.") from error
    if _SINGLE_DOCUMENT.match(text):
        raise StriveError(f"{path} is not JSON Lines. Save one object a line, with no [ ] around.")
    for line_number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line := line.lstrip("\ufeff").rstrip():  # concatenated files keep their byte order marks
            yield line_number, line


def parse_object(line: str) -> dict[str, Any]:
    """Return the JSON object on `line`, or raise a `ValueError` that names the cause."""
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not a JSON object ({error.msg}: column {error.colno})") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(record, dict):
        raise ValueError("expected one JSON object a line")
    return record
