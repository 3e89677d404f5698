from tests.mailboxes import NEWS, REQUEST, build_message


def test_list_json_has_the_documented_fields(run_strive):
    request, news = run_strive("list", "--all", "--text", "--json").records
    expected = {
        "message_id": "request",
        "from": "Dana Ruiz <dana@work.example>",
        "subject": "request",
        "date": "2026-03-02T09:00:00+00:00",
        "label": None,
    }
    assert expected.items() <= request.items()
    (action,) = request["actions"]
    assert (action["text"], action["due"]) == (REQUEST, "2026-03-05")
    assert 0 < news["score"] < 0.5 <= request["score"] < 1
    assert (news["text"], news["actions"]) == (NEWS, [])
    assert [record["id"] for record in run_strive("list", "--json").records] == [request["id"]]


def test_list_accepts_a_query_and_a_limit(run_strive):
    def list_subjects(*arguments):
        return [record["subject"] for record in run_strive("list", *arguments, "--json").records]

    assert len(list_subjects("--all", "--limit", 1)) == 1
    assert list_subjects("--all", "-contract") == ["news"]
    assert list_subjects("from:dana", "signed") == ["request"]


def test_list_rejects_unknown_options(run_strive):
    run_strive("list", "--jsno", expected_error="no such option")
    run_strive("list", "-n", 1, expected_error="no such option")


def test_export_writes_the_open_todos(run_strive, tmp_path):
    run_strive("due", "request", "2026-12-24")
    run_strive("export", "todo.md")
    assert (tmp_path / "todo.md").read_text("utf-8").count("Due 2026-12-24") == 1


def test_terminal_escape_sequences_in_mail_are_removed(run_strive, tmp_path):
    (tmp_path / "x.eml").write_bytes(build_message("x", "Please \x1b[2Jcall \x9b2Jme today."))
    run_strive("import", "x.eml")
    stdout = run_strive("list", "--all", "--text").stdout + run_strive("show", "x").stdout
    assert not set(stdout) & {"\x1b", "\x9b"}
