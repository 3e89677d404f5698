import pytest

from strive_desktop.errors import StriveError
from strive_desktop.ranking.personal.model import PersonalModel
from strive_desktop.services import commands
from strive_desktop.services.model import model_status, scoring, training
from strive_desktop.services.processes import ProcessJob
from strive_desktop.services.progress import CancelledError, Stage, ignore_progress
from strive_desktop.storage import annotation_store, scores
from tests.mailboxes import NEWS, build_message, import_messages, load_named_message

ROTA_REQUEST = "Could you please confirm your slot on the coffee rota for week {}?"
ROTA_SENDER = "rota@club.example"


@pytest.fixture
def inbox(library):
    """An untrained library in which 10 of one sender's 12 requests are labelled as no action."""
    rota = [
        build_message(f"rota{i}", ROTA_REQUEST.format(i), ROTA_SENDER, day=i) for i in range(12)
    ]
    import_messages(library, build_message("request"), build_message("news", NEWS), *rota)
    labelled_ids = [load_named_message(library, f"rota{i}").id for i in range(10)]
    commands.label_messages(library, labelled_ids, False)
    return library


def test_retraining_reclassifies_only_similar_messages(inbox):
    assert load_named_message(inbox, "rota11").is_action
    assert training.retrain_model(inbox) == 10
    assert not load_named_message(inbox, "rota11").is_action
    assert load_named_message(inbox, "request").is_action
    assert not model_status.has_untrained_labels(inbox)

    later_request = build_message("later", ROTA_REQUEST.format(30), ROTA_SENDER)
    import_messages(inbox, later_request, name="more.mbox")
    assert not load_named_message(inbox, "later").is_action


def test_reset_keeps_the_labels_and_uses_the_starter_until_retrained(inbox):
    starter_score = load_named_message(inbox, "rota11").score
    training.retrain_model(inbox)
    training.reset_model(inbox)
    commands.label_messages(inbox, [load_named_message(inbox, "news").id], False)
    training.update_stale_scores(inbox)
    assert load_named_message(inbox, "rota11").score == pytest.approx(starter_score)
    assert training.retrain_model(inbox) == 11


def test_failed_retraining_keeps_the_previous_model(inbox, monkeypatch):
    previous_model = scores.get_current_model(inbox)
    monkeypatch.setattr(PersonalModel, "fit", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        training.retrain_model(inbox)
    assert scores.get_current_model(inbox) == previous_model
    assert len(annotation_store.get_labelled_ids(inbox)) == 10


def test_priority_ids_are_rescored_first_and_cancelled_rescoring_resumes(inbox):
    def cancel_after_first_batch(progress):
        if progress.message_count:
            raise CancelledError

    priority_ids = [load_named_message(inbox, "rota11").id]
    with pytest.raises(CancelledError):
        training.retrain_model(inbox, priority_ids, cancel_after_first_batch)
    assert not load_named_message(inbox, "rota11").is_action
    assert load_named_message(inbox, "rota10").is_action

    training.ensure_current_scores(inbox)
    assert not load_named_message(inbox, "rota10").is_action
    assert not model_status.has_stale_scores(inbox)


def test_new_starter_version_triggers_retraining_and_rescoring(inbox):
    training.retrain_model(inbox)
    expected_score = load_named_message(inbox, "rota11").score
    inbox.execute("UPDATE models SET starter = 'older'")
    inbox.execute("UPDATE readings SET starter = 'older', reading = x'00'")
    inbox.execute("UPDATE messages SET score = 1")
    training.ensure_current_scores(inbox)
    assert load_named_message(inbox, "rota11").score == pytest.approx(expected_score)


def test_corrupt_personal_model_is_retrained(inbox):
    training.retrain_model(inbox)
    inbox.execute("UPDATE models SET personal = substr(personal, 1, 99)")
    training.update_stale_scores(inbox)
    assert scoring.load_current_ranker(inbox).personal is not None
    assert not load_named_message(inbox, "rota11").is_action


def test_retraining_in_a_child_process_reports_its_termination_or_result(inbox):
    job = ProcessJob(inbox.directory, training.retrain_model)
    job.kill()
    with pytest.raises(StriveError, match="stopped early"):
        job.wait(ignore_progress)

    progress_reports = []
    assert ProcessJob(inbox.directory, training.retrain_model).wait(progress_reports.append) == 10
    assert progress_reports[0].stage is Stage.TRAINING
