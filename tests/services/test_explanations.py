import json
import pickle
from dataclasses import asdict

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.ranking.combiner import sigmoid
from strive_desktop.services import commands
from strive_desktop.services.model import training
from strive_desktop.services.model.explanations import explain_score
from tests.mailboxes import NEWS, REQUEST, build_message, import_messages, load_named_message

CLUB_REQUESTS = [
    "Can you bring the keys tomorrow?",
    "Please sign the card for Omar.",
    "Would you book a table for six?",
    "Send me your photos from the trip, please.",
    "Could you water the plants on Sunday?",
    "Please pay your share of the gift.",
    "Can you call the plumber today?",
]


def explain_named_message(library, name):
    return explain_score(library, load_named_message(library, name).id)


@pytest.fixture
def trained_library(library):
    club_messages = [
        build_message(f"c{index}", text, "Lee <lee@club.example>")
        for index, text in enumerate(CLUB_REQUESTS)
    ]
    import_messages(
        library,
        build_message("request", f"{NEWS} {REQUEST}"),
        build_message("news", NEWS),
        *club_messages,
    )
    commands.label_messages(
        library, [load_named_message(library, f"c{index}").id for index in range(6)], False
    )
    training.retrain_model(library)
    return library


def test_request_sentence_is_the_first_reason(library):
    import_messages(library, build_message("request", f"{NEWS} {REQUEST}"))
    explanation = explain_named_message(library, "request")
    reason = explanation.reasons[0]
    assert (REQUEST in reason.text, reason.sentence, reason.effect > 0) == (True, 2, True)
    assert explanation.changes == []


@pytest.mark.parametrize("name", ["request", "news", "c0", "c6"])
def test_details_sum_to_the_stored_score(trained_library, name):
    explanation = explain_named_message(trained_library, name)
    log_odds = explanation.baseline + sum(detail.effect for detail in explanation.details)
    assert sigmoid(log_odds) == pytest.approx(
        load_named_message(trained_library, name).score, abs=1e-4
    )
    assert explanation.score == pytest.approx(
        load_named_message(trained_library, name).score, abs=1e-4
    )


def test_effect_of_labels_on_other_messages_is_reported(trained_library):
    explanation = explain_named_message(trained_library, "c6")
    assert explanation.score < 0.5 < explanation.starter_score
    assert "You labelled mail from Lee as not an action." in [
        reason.text for reason in explanation.reasons
    ]
    assert explanation.changes[0].startswith("Your labels lowered its score from")
    assert "disagree" in explanation.agreement


def test_label_takes_precedence_over_rule(trained_library):
    commands.set_rule(trained_library, "lee@club.example", True)
    assert (
        "lee@club.example is always an action"
        in explain_named_message(trained_library, "c6").changes[0]
    )
    assert (
        explain_named_message(trained_library, "c0")
        .changes[0]
        .startswith("You labelled it as not an action")
    )


def test_header_signal_has_an_effect_only_if_present(library):
    import_messages(
        library,
        build_message("plain"),
        build_message("bulk", Precedence="bulk", List_Unsubscribe="<mailto:u@x>"),
    )
    plain_effects, bulk_effects = (
        {
            detail.name.split(": ")[-1]: detail.effect
            for detail in explain_named_message(library, name).details
        }
        for name in ("plain", "bulk")
    )
    assert plain_effects["bulk"] == 0 != bulk_effects["bulk"]


def test_empty_message_is_explained_and_missing_id_raises(library):
    import_messages(library, build_message("empty", "", Subject=None))
    explanation = explain_named_message(library, "empty")
    assert explanation.reasons[0].sentence is None
    assert pickle.loads(pickle.dumps(explanation)) == explanation
    assert json.loads(json.dumps(asdict(explanation)))["summary"] == explanation.format_lines()[0]
    with pytest.raises(StriveError, match="no message 99"):
        explain_score(library, 99)
