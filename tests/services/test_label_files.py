import json
from datetime import date

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.services import commands, queries
from strive_desktop.services.label_files import export_labels, import_labels
from strive_desktop.storage import annotation_store, scores
from strive_desktop.storage.database import BACKUP_NAME, Library
from tests.mailboxes import NEWS, build_message, import_messages, load_named_message

LABEL_LINES = '{"message_id": "a", "action": false}\n{"message_id": "b", "action": true}\n'


@pytest.fixture
def inbox(library):
    import_messages(library, build_message("a"), build_message("b", NEWS))
    return library


def add_fields(fields):
    """Return `LABEL_LINES` with the JSON members `fields` appended to each line."""
    return LABEL_LINES.replace("}", f", {fields}}}")


def get_annotations(library, name):
    return load_named_message(library, name).annotations


def import_label_data(library, data):
    path = library.directory.parent / "labels.jsonl"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return import_labels(library, path)


@pytest.mark.parametrize(
    "data",
    [
        LABEL_LINES,
        LABEL_LINES.strip(),
        LABEL_LINES.replace("\n", "\r\n\r\n"),
        LABEL_LINES.replace("\n", "\r"),
        LABEL_LINES.encode("utf-8-sig"),
        LABEL_LINES.encode("utf-16"),
        LABEL_LINES.replace('"a"', '" <a> "'),
        LABEL_LINES.replace("false", '"FALSE"').replace("true", "1"),
        '{"message_id": "a", "action": true}\n' + LABEL_LINES,
        b"".join(line.encode("utf-8-sig") for line in LABEL_LINES.splitlines(keepends=True)),
        add_fields('"note": "é"').encode("cp1252"),
        add_fields('"address": "dana@work.example"'),
        LABEL_LINES.replace("false", "0.0").replace("true", "1.0"),
        add_fields('"rule": null, "fingerprint": null, "sentences": null, "due": null'),
        add_fields('"rule": "", "fingerprint": "", "done": "FALSE", "due": ""'),
    ],
)
def test_common_encodings_and_value_formats_are_accepted(inbox, data):
    report = import_label_data(inbox, data)
    assert (report.applied_count, report.invalid_lines) == (2, [])
    assert get_annotations(inbox, "a").label is False
    assert get_annotations(inbox, "b").label is True
    assert get_annotations(inbox, "a").done is False
    assert queries.get_rules(inbox) == {}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"message_id": "a"}', '"action" is missing'),
        ('{"action": true}', '"message_id" is missing'),
        ('{"message_id": "a", "action": "maybe"}', "true, false or null"),
        ('{"message_id": "a", "action": true, "due": "01/02/2026"}', '"due" must be a date'),
        ('{"message_id": "a", "action": true, "done": "no"}', '"done" must be true'),
        ('{"message_id": "a", "action": true, "snoozed_until": "0001-01-01"}', "out of range"),
        ('{"message_id": "a", "action": true, "fingerprint": "9f0c"}', '"fingerprint" must'),
        ('{"address": "a@b.example"}', '"own" is missing'),
        ('{"address": "Ana", "own": true}', "An address looks like"),
        ('{"message_id": "a", "act', "not a JSON object"),
        ("[]", "one JSON object a line"),
        pytest.param("[" * 100_000, "nested", id="deeply-nested"),
    ],
)
def test_invalid_line_is_reported_and_the_others_are_applied(inbox, line, cause):
    report = import_label_data(inbox, f"{LABEL_LINES}{line}\n")
    (error,) = report.invalid_lines
    assert "line 3" in error
    assert cause in error
    assert report.applied_count == 2


@pytest.mark.parametrize("data", [f"[\n{LABEL_LINES}]", json.dumps({"message_id": "a"}, indent=2)])
def test_single_json_document_is_rejected_entirely(inbox, data):
    with pytest.raises(StriveError, match="one object a line"):
        import_label_data(inbox, data)
    assert annotation_store.get_all_annotations(inbox) == {}


def test_ambiguous_message_id_is_rejected(inbox):
    import_messages(inbox, build_message("a", NEWS, day=3), name="more.mbox")
    (error,) = import_label_data(inbox, LABEL_LINES).invalid_lines
    assert "line 1: different messages" in error
    assert annotation_store.get_labelled_ids(inbox) == [load_named_message(inbox, "b").id]


def test_minimal_line_changes_only_the_label(inbox):
    commands.set_done(inbox, [load_named_message(inbox, "a").id], done=True)
    report = import_label_data(inbox, LABEL_LINES + '{"message_id": "elsewhere", "action": true}')
    assert get_annotations(inbox, "a").done
    assert len(report.unmatched_lines) == 1


@pytest.mark.parametrize("from_backup", [False, True])
def test_user_data_can_be_imported_before_its_messages(inbox, tmp_path, from_backup):
    request_ids = [load_named_message(inbox, "a").id]
    commands.label_messages(inbox, request_ids, False)
    commands.set_done(inbox, request_ids, True)
    commands.set_due_date(inbox, request_ids, date(2026, 5, 1))
    news = load_named_message(inbox, "b")
    commands.label_span(inbox, news.id, news.sentences[1], True)
    commands.set_rule(inbox, "x@y.example", False)
    export_path = tmp_path / "out.jsonl"
    export_labels(inbox, export_path)

    with Library(tmp_path / "target") as target:
        import_labels(target, inbox.directory / BACKUP_NAME if from_backup else export_path)
        import_messages(target, build_message("b", NEWS), build_message("a"))
        for name in ("a", "b"):
            assert get_annotations(target, name) == get_annotations(inbox, name)
        (highlight,) = load_named_message(target, "b").highlights
        assert highlight.text == "It all went smoothly."
        assert queries.get_rules(target) == {"x@y.example": False}
        assert scores.get_current_model(target).label_count == 2
