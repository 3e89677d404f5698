import io
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score

from benchmarks.personal import LIBRARY_TRANSFORMS, compute_auc_change
from benchmarks.personal_users import (
    SimulatedMailbox,
    assign_random_senders,
    generate_template_examples,
    generate_topic_examples,
    replace_document_fields,
    split_header_group,
)
from strive_desktop.errors import StriveError
from strive_desktop.ranking.document import Document, Example, Prediction
from strive_desktop.ranking.personal.model import PersonalModel
from strive_desktop.ranking.starter import Starter

MAX_AUC_LOSS = 0.005
MAX_TOPIC_AUC_LOSS = 0.01  # the "backups" topic also matches other automatic notices
REQUEST = "Could you please send me the signed contract by Thursday?"

TEXTS = st.sampled_from(["", ".", "?", "Thanks", "日本語", REQUEST]) | st.text(max_size=20)
DOCUMENTS = st.builds(
    Document, st.lists(TEXTS, max_size=3), TEXTS, sender=st.sampled_from(["", "a@b.example"])
)


def build_group(group_type, label, examples):
    """Return a group of messages that the user labels as `label`, and the other mail."""
    random = Random(0)
    match group_type:
        case "sender":
            return split_header_group(examples, label, random, sender="lee@company0.example")
        case "list":
            return split_header_group(examples, label, random, mailing_list="all.example")
        case "domain":
            group, others = split_header_group(examples, label, random)
            return [
                replace_document_fields(example, sender=f"p{index}@far.example")
                for index, example in enumerate(group)
            ], others
        case "template":
            group = generate_template_examples(("builds" if label else "timesheets", label), random)
        case "topic":
            group = generate_topic_examples(("backups" if label else "potluck", label), random)
    return assign_random_senders(group, random), examples


def predict_documents(
    model: PersonalModel | Starter, starter: Starter, *documents: Document
) -> list[Prediction]:
    return model.predict(starter.extract_features(documents))


@pytest.mark.parametrize("label", [False, True])
@pytest.mark.parametrize("group_type", ["sender", "list", "domain", "template", "topic"])
def test_ten_corrections_fix_a_group_and_preserve_other_auc(starter, examples, group_type, label):
    group, others = build_group(group_type, label, examples)
    mailbox = SimulatedMailbox(starter, others + group)
    error_rows = (len(others) + np.flatnonzero(mailbox.is_starter_error[len(others) :])).tolist()
    assert len(error_rows) >= 15
    scores, test_rows = mailbox.fit_predict(error_rows[:10]), error_rows[10:]
    assert accuracy_score(mailbox.labels[test_rows], scores[test_rows] >= 0.5) >= 0.8
    max_loss = MAX_TOPIC_AUC_LOSS if group_type == "topic" else MAX_AUC_LOSS
    assert compute_auc_change(mailbox, scores, np.arange(len(others))) >= -max_loss


@pytest.mark.parametrize("transform_name", ["One sender", "One domain", "No subjects"])
def test_header_shared_by_all_mail_gets_no_bias(starter, examples, transform_name):
    group, others = build_group("template", False, examples)
    transform = LIBRARY_TRANSFORMS[transform_name]
    mailbox = SimulatedMailbox(starter, list(map(transform, others + group)))
    scores = mailbox.fit_predict(range(len(others), len(others) + 10))
    assert (scores[len(others) :] < 0.5).all()
    assert ((scores >= 0.5) != (mailbox.starter_scores >= 0.5))[: len(others)].mean() <= 0.01


def test_labels_on_a_template_preserve_the_senders_other_requests(starter, examples: list[Example]):
    requests = [example for example in examples if example.is_action][:40]
    non_actions = [example for example in examples if not example.is_action]
    templated = generate_template_examples(("timesheets", False), Random(0))[:20]
    from_sender = [
        replace_document_fields(example, sender="dana@work.example")
        for example in templated + requests
    ]
    mailbox = SimulatedMailbox(starter, from_sender + non_actions)
    scores = mailbox.fit_predict(range(10))
    assert (scores[10:20] < 0.5).all()
    assert (scores[20:60] >= 0.5).sum() >= (mailbox.starter_scores[20:60] >= 0.5).sum() - 2


def test_several_groups_are_learned_together(starter, examples):
    sender_group, others = build_group("sender", False, examples)
    negative_group, _ = build_group("template", False, others)
    positive_group, _ = build_group("template", True, others)
    mailbox = SimulatedMailbox(starter, sender_group + negative_group + positive_group + others)
    scores = mailbox.fit_predict([*range(10), *range(40, 50), *range(80, 90)])
    assert accuracy_score(mailbox.labels[:120], scores[:120] >= 0.5) >= 0.95
    assert compute_auc_change(mailbox, scores, np.arange(120, len(scores))) >= -MAX_AUC_LOSS


def test_group_is_learned_without_a_background_sample(starter, examples):
    group, _ = build_group("list", False, examples)
    model = SimulatedMailbox(starter, group[:10]).fit_model(range(10))
    predictions = model.predict(SimulatedMailbox(starter, group[10:]).records)
    assert all(prediction.score < 0.5 for prediction in predictions)


@pytest.mark.parametrize("policy", ["one", "actions", "non-actions", "errors", "noisy"])
def test_labelling_policy_preserves_auc_on_unlabelled_mail(starter, examples, policy):
    mailbox = SimulatedMailbox(starter, examples)
    rows = {
        "one": np.flatnonzero(mailbox.is_starter_error)[:1],
        "actions": np.flatnonzero(mailbox.labels)[::3],
        "non-actions": np.flatnonzero(~mailbox.labels)[::3],
        "errors": np.flatnonzero(mailbox.is_starter_error)[::2],
        "noisy": np.arange(0, len(examples), 3),
    }[policy].tolist()
    scores = mailbox.fit_predict(rows, rows[::10] if policy == "noisy" else ())
    test_rows = np.setdiff1d(range(len(examples)), rows)
    assert compute_auc_change(mailbox, scores, test_rows) >= -MAX_AUC_LOSS


def test_every_labelled_message_is_classified_as_its_label(starter, examples):
    mailbox, rows = SimulatedMailbox(starter, examples), list(range(100))
    labels = mailbox.labels[rows] ^ (np.arange(100) % 10 == 0)
    scores = mailbox.fit_predict(rows, rows[::10])[rows]
    assert ((scores >= 0.5) == labels).all()
    assert ((scores > mailbox.starter_scores[rows]) == labels).all()


def test_negative_sentence_label_lowers_only_similar_sentences(starter):
    labelled = Document(["Please confirm your slot on the coffee rota for next week."])
    similar = "Please confirm your slot on the coffee rota for Monday."
    model = PersonalModel.fit(starter, [Example(labelled, None, {0: False})], [])
    documents = Document([similar]), Document([similar, REQUEST])
    starter_predictions = predict_documents(starter, starter, *documents)
    without_request, with_request = predict_documents(model, starter, *documents)
    assert all(prediction.sentence_scores[0] >= 0.5 for prediction in starter_predictions)
    assert without_request.score < 0.5
    assert with_request.sentence_scores[0] < 0.5 <= with_request.sentence_scores[1]


def test_positive_sentence_label_raises_similar_sentences_in_other_mail(starter):
    labelled = Document(["Morning.", "The freezer in the east lab is above its limit again."])
    model = PersonalModel.fit(starter, [Example(labelled, True, {1: True})], [])
    other = Document(["We had a quiet shift.", "The freezer in the west lab is above its limit."])
    assert predict_documents(starter, starter, other)[0].sentence_scores[1] < 0.5
    unrelated_score, similar_score = predict_documents(model, starter, other)[0].sentence_scores
    assert unrelated_score < 0.5 <= similar_score


def test_loaded_model_predicts_the_same_at_any_batch_size(starter, examples):
    group, others = build_group("topic", True, examples)
    mailbox = SimulatedMailbox(starter, group + others)
    labelled = [
        replace(example, sentence_labels={0: example.is_action})
        for example in mailbox.examples[:80:2]
    ]
    model = PersonalModel.fit(starter, labelled, mailbox.records)
    loaded = PersonalModel.from_bytes(starter, model.to_bytes())
    expected = model.predict(mailbox.records)
    assert loaded.predict(mailbox.records) == expected
    single_scores = [loaded.predict([record])[0].score for record in mailbox.records[:40]]
    expected_scores = [prediction.score for prediction in expected[:40]]
    assert single_scores == pytest.approx(expected_scores, abs=1e-4)


def test_stored_array_names_are_unchanged(starter):
    """Existing libraries hold models under these names, which differ from the field names."""
    data = PersonalModel.fit(starter, [Example(Document([REQUEST]), False)], []).to_bytes()
    expected = {
        "kinds": "traits names beliefs words weights dilutions directions edges cores",
        "words": "features weights",
        "sentences": "sketches actions",
        "wording": "sketches actions",
        "combiner": "mean scale weights bias",
    }
    with np.load(io.BytesIO(data[4:])) as arrays:  # after the checksum
        assert set(arrays) == {
            f"{prefix}.{name}" for prefix, names in expected.items() for name in names.split()
        }


def test_truncated_or_corrupted_model_is_rejected(starter):
    document = Document([REQUEST])
    model = PersonalModel.fit(starter, [Example(document, False)], [])
    data = model.to_bytes()
    for length in (0, 1, len(data) // 2, len(data) - 1):
        with pytest.raises(StriveError):
            PersonalModel.from_bytes(starter, data[:length])
    for offset in Random(0).sample(range(len(data)), 150):
        corrupted = data[:offset] + bytes([data[offset] ^ 0x55]) + data[offset + 1 :]
        with pytest.raises(StriveError):
            PersonalModel.from_bytes(starter, corrupted)
    loaded = PersonalModel.from_bytes(starter, data)
    expected = predict_documents(model, starter, document)
    assert predict_documents(loaded, starter, document) == expected


@settings(max_examples=40)
@given(st.lists(st.tuples(DOCUMENTS, st.none() | st.booleans()), max_size=12), st.booleans())
def test_scores_are_probabilities_for_any_labels(
    starter: Starter, pairs: list[tuple[Document, bool | None]], has_background
):
    labelled = [
        Example(document, label, {0: bool(label)} if document.sentences else {})
        for document, label in pairs
    ]
    documents = [Document([]), Document([REQUEST]), *(document for document, _ in pairs)]
    records = starter.extract_features(documents)
    model = PersonalModel.fit(starter, labelled, records if has_background else [])
    for document, (score, sentence_scores) in zip(documents, model.predict(records), strict=True):
        assert len(sentence_scores) == len(document.sentences)
        assert all(0 <= probability <= 1 for probability in (score, *sentence_scores))
