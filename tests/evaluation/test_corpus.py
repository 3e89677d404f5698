import gzip
import json

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.evaluation.corpus import parse_example, read_corpus

TEXT = "The café opens soon. Please book a table. It gets busy."
RECORD = {"thread": 7, "subject": "Lunch", "text": TEXT, "action": True, "spans": [[28, 32]]}
RECORD_LINE = json.dumps(RECORD, ensure_ascii=False)


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("clean.jsonl", f"{RECORD_LINE}\n".encode()),
        ("windows.jsonl", f"\ufeff\r\n{RECORD_LINE}\r\n \r\n".encode()),
        ("powershell.jsonl", RECORD_LINE.encode("utf-16")),
        ("compressed.jsonl.gz", gzip.compress(RECORD_LINE.encode())),
    ],
    ids=["clean", "windows", "utf-16", "gzip"],
)
def test_reads_common_encodings_and_gzip(tmp_path, file_name, content):
    (tmp_path / file_name).write_bytes(content)
    (example,) = read_corpus(tmp_path / file_name)
    assert example.document.sentences[:2] == ["The café opens soon.", "Please book a table."]
    assert (example.document.subject, example.thread, example.is_action) == ("Lunch", "7", True)
    assert example.sentence_labels == {0: False, 1: True, 2: False}


@pytest.mark.parametrize(
    ("overrides", "expected_labels"),
    [
        ({"spans": [[20, 27]]}, {0: False, 1: True, 2: False}),
        ({"spans": [[4, 32]]}, {0: True, 1: False, 2: False}),
        ({"spans": []}, {}),
        ({"spans": [], "text": "Please book a table."}, {0: True}),
        ({"spans": [], "action": False}, {0: False, 1: False, 2: False}),
    ],
)
def test_spans_determine_sentence_labels(overrides, expected_labels):
    assert parse_example(RECORD | overrides).sentence_labels == expected_labels


@pytest.mark.parametrize(
    ("line", "expected_error"),
    [
        (RECORD_LINE[:-5], "JSON object"),
        ("[1]", "JSON object"),
        ('{"action": true}', '"text"'),
        ('{"text": "", "action": "false"}', '"action"'),
        ('{"text": "Hi", "action": true, "spans": [[0, 9]]}', '"spans"'),
        ('{"text": "Hi", "action": true, "spans": 3}', '"spans"'),
        ('{"text": "Hi", "action": false, "spans": [[0, 1]]}', "is false"),
    ],
)
def test_invalid_record_error_includes_line_number(tmp_path, line, expected_error):
    (tmp_path / "bad.jsonl").write_text(f"{RECORD_LINE}\n\n{line}\n", encoding="utf-8")
    with pytest.raises(StriveError, match=f"line 3: .*{expected_error}"):
        read_corpus(tmp_path / "bad.jsonl")


def test_size_limit_applies_to_decompressed_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr("strive_desktop.services.json_lines.MAX_FILE_BYTES", 1 << 20)
    (tmp_path / "large.jsonl.gz").write_bytes(gzip.compress(b" " * (2 << 20)))
    with pytest.raises(StriveError, match="over 1 MB"):
        read_corpus(tmp_path / "large.jsonl.gz")


def test_unreadable_file_error_states_cause(tmp_path):
    with pytest.raises(StriveError, match="Cannot read"):
        read_corpus(tmp_path / "missing.jsonl")
    (tmp_path / "ansi.jsonl").write_text(RECORD_LINE, encoding="cp1252")
    with pytest.raises(StriveError, match="not UTF-8"):
        read_corpus(tmp_path / "ansi.jsonl")
