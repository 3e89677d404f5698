import pytest

from tests.mailboxes import REQUEST

FUTURE_DAY = "2999-01-01"


def test_label_accepts_the_sentence_numbers_that_show_prints(run_strive):
    assert f"{REQUEST}\n\nWhy?" in run_strive("show", "<request>").stdout
    run_strive("label", "news", "action", "--sentence", 2)
    (record,) = run_strive("show", "news", "--json").records
    actions = [(sentence["number"], sentence["action"]) for sentence in record["sentences"]]
    assert actions == [(1, False), (2, True)]

    run_strive("label", "news", "action", "--sentence", 0, expected_error="numbered from 1")
    run_strive("label", "news", "clear")
    (record,) = run_strive("show", "news", "--json").records
    assert record["label"] is None


def test_exported_labels_can_be_imported_and_trained_on(run_strive):
    (before,) = run_strive("list", "--json").records
    run_strive("label", before["id"], "none")
    run_strive("labels", "export", "labels.jsonl")
    run_strive("label", before["id"], "clear")
    run_strive("labels", "import", "labels.jsonl")
    run_strive("train")
    (after,) = run_strive("list", "--all", "signed", "--json").records
    assert after["label"] is False
    assert after["score"] < before["score"]


@pytest.mark.parametrize(
    "command",
    [
        "label request none",
        "label news action --sentence 2",
        "done request",
        f"snooze request {FUTURE_DAY}",
        "due request 2026-12-24",
    ],
)
def test_command_reports_on_standard_error_whether_it_changed_a_message(run_strive, command):
    assert run_strive(*command.split()) == ("", "Changed 1 message.\n")
    assert run_strive(*command.split()) == ("", "Nothing changed.\n")


def test_done_counts_each_changed_message_once(run_strive):
    assert run_strive("done", "request", "news", "<news>").stderr == "Changed 2 messages.\n"
    run_strive("done", "--undo", "news")
    assert run_strive("done", "request", "news").stderr == "Changed 1 message.\n"


@pytest.mark.parametrize(
    ("close_command", "reopen_command", "remedy"),
    [
        ("done request", "done --undo request", "Open it again first."),
        ("label request none", "label request clear", "Label it as an action first."),
    ],
)
def test_snooze_rejects_a_closed_message(run_strive, close_command, reopen_command, remedy):
    run_strive(*close_command.split())
    output = run_strive("snooze", "request", FUTURE_DAY, expected_error=remedy)
    assert output == ("", f"strive: Message 1 is not an open to-do. {remedy}\n")

    # A stored snooze would hide the reopened message.
    run_strive(*reopen_command.split())
    assert [record["subject"] for record in run_strive("list", "--json").records] == ["request"]


def test_snooze_of_a_done_message_can_be_cleared(run_strive):
    run_strive("snooze", "request", FUTURE_DAY)
    run_strive("done", "request")
    assert run_strive("snooze", "request", "clear").stderr == "Changed 1 message.\n"


@pytest.mark.parametrize(
    ("hide_command", "restore_command"),
    [
        ("done request", "done --undo request"),
        (f"snooze request {FUTURE_DAY}", "snooze request clear"),
        ("rule dana@work.example never", "rule dana@work.example clear"),
        ("rule Dana<Dana@work.example> never", "rule dana@work.example clear"),
        ("me --add <dana@work.example>", "me --remove dana@work.example"),
        ("me --add dana@work.example", "me --remove dana@work.example"),
        ("sources --remove in.mbox", "import in.mbox"),
    ],
)
def test_removal_from_the_action_list_is_reversible(run_strive, hide_command, restore_command):
    run_strive(*hide_command.split())
    assert run_strive("list", "--json").records == []
    run_strive(*restore_command.split())
    assert len(run_strive("list", "--json").records) == 1
