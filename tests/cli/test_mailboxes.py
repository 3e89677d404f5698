from compression import gzip

from tests.mailboxes import OWN_ADDRESS, build_mbox, build_message


def test_file_name_may_start_with_a_tilde(run_strive, tmp_path):
    (tmp_path / "~draft.eml").write_bytes(build_message("draft"))
    assert run_strive("import", "~draft.eml").stdout == "1 new message.\n"
    run_strive("sources", "--remove", "~draft.eml")
    assert len(run_strive("sources", "--json").records) == 1


def test_import_reports_inferred_own_addresses(run_strive, tmp_path):
    sent = build_message("sent", sender=OWN_ADDRESS, to="x@y.example")
    (tmp_path / "Sent").write_bytes(build_mbox(sent))
    assert f"Mail from {OWN_ADDRESS} is taken as your own" in run_strive("import", "Sent").stderr


def test_import_json_has_the_location_and_cause_of_each_read_failure(run_strive, tmp_path):
    directory = tmp_path / "mail"
    directory.mkdir()
    (directory / "valid.eml").write_bytes(build_message("valid"))
    compressed = gzip.compress(build_mbox(build_message("truncated")))
    (directory / "truncated.mbox.gz").write_bytes(compressed[:-20])

    output = run_strive("import", directory, "--json")
    (record,) = output.records
    (failure,) = record.pop("unreadable")
    assert record == {"added": 1, "already_imported": 0, "skipped": {}}
    assert failure.keys() == {"place", "cause"}
    assert failure["place"].endswith("truncated.mbox.gz")
    assert failure["cause"]
    assert output.stderr == f"{failure['place']}: {failure['cause']}\n"
