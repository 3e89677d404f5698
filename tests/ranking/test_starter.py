"""Tests of the shipped starter, on model-written sentences."""

import re
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.bundled import STARTER_MODEL
from strive_desktop.errors import StriveError
from strive_desktop.ranking.document import ACTION_THRESHOLD, Document, HeaderSignal
from strive_desktop.ranking.feature_record import FeatureRecord, hash_identity
from strive_desktop.ranking.starter import Starter
from strive_desktop.ranking.tokens import END_ID, tokenize_text

REQUEST = "Could you send me the signed lease by Thursday?"
STATEMENTS = [
    "The roof was repaired last week.",
    "Two of the tenants have moved to the second floor.",
    "Heating costs were a little lower than we expected.",
    "The new lift has passed its inspection.",
    "Most of the car park has been resurfaced.",
]
NEWSLETTER = [
    "Your weekend in the garden starts here",
    "Tired of weeds?",
    "Try these five tricks from our growers.",
    "Read more",
    "Save 20% on bulbs until Sunday.",
    "Shop now",
    "Follow us for daily tips, and tell a friend!",
    "You are receiving this email because you signed up on our site.",
]


@pytest.fixture(scope="module")
def starter() -> Starter:
    return Starter.load()


@pytest.fixture(scope="module")
def predict(starter: Starter):
    return lambda document: starter.predict(starter.extract_features([document]))[0]


def get_highlighted_indices(prediction):
    return [
        index for index, score in enumerate(prediction.sentence_scores) if score >= ACTION_THRESHOLD
    ]


def test_only_the_request_is_highlighted(predict):
    prediction = predict(
        Document(["Hi Noor,", STATEMENTS[0], REQUEST, STATEMENTS[1], "Thanks,", "Ben"], "Lease")
    )
    assert prediction.score > 0.8
    assert get_highlighted_indices(prediction) == [2]


@pytest.mark.parametrize(
    "sentence",
    [
        "any chance you could look over the draft today",
        "It would help to have your estimate before the board meets.",
        "r u free for a quick call tmrw?",
        "Don’t forget to\nbring the projector.",
    ],
)
def test_informal_and_indirect_requests_are_actions(predict, sentence):
    assert predict(Document([STATEMENTS[0], sentence], "Building")).score > ACTION_THRESHOLD


@pytest.mark.parametrize(
    "sentence",
    [
        "Let me know if you have any questions.",
        "I'll send you the signed lease by Thursday.",
        "How are you?",
        "Please find the minutes attached.",
    ],
)
def test_courtesies_and_promises_are_not_actions(predict, sentence):
    assert predict(Document([STATEMENTS[0], sentence], "Building")).score < ACTION_THRESHOLD


@pytest.mark.parametrize("repeat_count", [1, 300])
def test_newsletter_without_header_signals_has_no_highlights(predict, repeat_count):
    prediction = predict(Document(NEWSLETTER * repeat_count, "This week at the nursery"))
    assert prediction.score < 0.25
    assert not get_highlighted_indices(prediction)


def test_header_signals_lower_score_but_keep_requests_above_threshold(predict):
    bulk_score = predict(
        Document([STATEMENTS[0], REQUEST], "Lease", signals=HeaderSignal.BULK)
    ).score
    assert (
        ACTION_THRESHOLD < bulk_score < predict(Document([STATEMENTS[0], REQUEST], "Lease")).score
    )
    bill = ["Invoice 2291 for $180.00 is overdue.", "Please pay it by 14 March."]
    assert (
        predict(
            Document(bill, "Invoice overdue", signals=HeaderSignal.BULK | HeaderSignal.AUTOMATIC)
        ).score
        > ACTION_THRESHOLD
    )


def test_request_in_subject_is_action_unless_answered(predict):
    assert predict(Document([], REQUEST)).score > ACTION_THRESHOLD
    assert (
        predict(
            Document(["Done, it went out this morning."], f"Re: {REQUEST}", is_answered=True)
        ).score
        < ACTION_THRESHOLD
    )


def test_forwarded_request_scores_lower(predict):
    prediction = predict(Document(["FYI", STATEMENTS[0], REQUEST], "Fwd: Lease", forwarded_count=2))
    assert (
        predict(Document(["FYI"], "Fwd: Lease")).score
        < prediction.score
        < predict(Document([STATEMENTS[0], REQUEST])).score
    )
    assert np.argmax(prediction.sentence_scores) == 2


def test_request_above_forwarded_newsletter_is_highlighted(predict):
    note = "Can you order these for the office?"
    assert get_highlighted_indices(
        predict(Document([note, *NEWSLETTER], "Fwd: Bulbs", forwarded_count=len(NEWSLETTER)))
    ) == [0]


@pytest.mark.parametrize("sentences", [[], [""], ["屋根は先週修理されました。"], ["🎉"]])
def test_document_without_known_words_is_not_action(predict, sentences):
    assert predict(Document(sentences)).score < ACTION_THRESHOLD


def test_request_after_thousands_of_sentences_is_found_in_bounded_memory(predict):
    tracemalloc.start()
    prediction = predict(Document([*STATEMENTS * 1000, REQUEST], "Building"))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert get_highlighted_indices(prediction) == [5000]
    assert peak_bytes < 40e6


def test_request_at_end_of_long_sentence_is_found(predict):
    long_sentence = " and ".join(STATEMENTS * 20).replace(".", "")
    assert (
        predict(Document([long_sentence])).score
        < ACTION_THRESHOLD
        < predict(Document([f"{long_sentence} so {REQUEST}"])).score
    )


@st.composite
def generate_document(draw):
    line = st.sampled_from([REQUEST, *STATEMENTS, *NEWSLETTER, " ".join(STATEMENTS * 3)]) | st.text(
        max_size=20
    )
    sentences = draw(st.lists(line, max_size=6))
    forwarded_count = draw(st.integers(0, len(sentences)))
    return Document(sentences, draw(line), forwarded_count, HeaderSignal(draw(st.integers(0, 7))))


@given(batch=st.lists(generate_document(), max_size=25))
def test_prediction_is_consistent_and_independent_of_batch(starter: Starter, batch):
    records = starter.extract_features(batch)
    for document, data, batched in zip(batch, records, starter.predict(records), strict=True):
        (unbatched,) = starter.predict(starter.extract_features([document]))
        assert batched.score == pytest.approx(unbatched.score, abs=1e-5)
        assert len(batched.sentence_scores) == len(document.sentences)
        assert all(0 <= score <= batched.score < 1 for score in batched.sentence_scores)
        assert FeatureRecord.from_bytes(data).token_ids.tolist() == [
            token_id
            for line in (document.subject, *document.sentences)
            for token_id in (
                *starter.classifiers.vocabulary.encode_tokens(tokenize_text(line)),
                END_ID,
            )
        ]


def test_feature_record_is_small_and_keeps_header_fields(starter: Starter):
    document = Document(
        STATEMENTS * 2, "Building", 1, HeaderSignal.BULK, "Ben@a.example", "tenants"
    )
    (data,) = starter.extract_features([document])
    record = FeatureRecord.from_bytes(data)
    assert len(data) < 600
    assert record.to_bytes() == data
    assert record[:5] == (*map(hash_identity, ("ben@a.example", "a.example", "tenants")), 1, 1)


def test_topic_vectors_reflect_subject_matter_not_request_wording(starter: Starter):
    request = Document(["Could you book the flights and a hotel?"])
    other_texts = ["The airline moved our departure.", "Could you fix the database and a query?"]
    batch = [request, *(replace(request, sentences=[text]) for text in other_texts)]
    records = [FeatureRecord.from_bytes(data) for data in starter.extract_features(batch)]
    travel, also_travel, software = (record.topic_vector for record in records)
    assert travel @ also_travel > travel @ software + 0.2


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "flipped"])
def test_corrupt_model_error_names_path(tmp_path, damage):
    data, path = STARTER_MODEL.read_bytes(), tmp_path / "starter.npz"
    if damage != "missing":
        flipped = data[:99_999] + bytes([data[99_999] ^ 1]) + data[100_000:]
        path.write_bytes({"empty": b"", "truncated": data[:-500], "flipped": flipped}[damage])
    with pytest.raises(StriveError, match=re.escape(str(path))):
        Starter.load(path)


def score_one_document():
    starter = Starter.load()
    starter.predict(starter.extract_features([Document([REQUEST])]))


def test_scoring_does_not_import_scikit_learn_or_scipy():
    script = (
        f"import sys, {__name__}; {__name__}.score_one_document();"
        "sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    )
    repository_root = Path(__file__).parents[2]
    process = subprocess.run([sys.executable, "-c", script], cwd=repository_root, check=False)
    assert process.returncode == 0
