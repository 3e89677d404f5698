import pytest

from strive_desktop.errors import StriveError
from strive_desktop.services.processes import ProcessJob
from strive_desktop.services.progress import ignore_progress
from tests.mailboxes import NEWS, build_message, import_messages, load_named_message


def raise_with_message_text(library, on_progress):
    raise ValueError(load_named_message(library, "news").text)


def test_job_failure_is_reported_without_message_text(library, capfd):
    import_messages(library, build_message("news", NEWS))
    with pytest.raises(StriveError, match="ValueError") as exception_info:
        ProcessJob(library.directory, raise_with_message_text).wait(ignore_progress)
    stderr = capfd.readouterr().err
    assert "raise_with_message_text" in stderr
    assert "roof" not in stderr + str(exception_info.value)
