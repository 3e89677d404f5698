import json
from random import Random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from strive_desktop.ranking.document import ACTION_THRESHOLD, Document, Example, HeaderSignal
from strive_desktop.ranking.network import SentenceNetwork
from strive_desktop.ranking.ngram_classifier import NgramClassifier, extract_ngram_features
from strive_desktop.ranking.starter import Starter
from strive_desktop.ranking.tokens import GAP_ID, HashedVocabulary, Passage, compute_checksums
from training.starter.augmentation import augment_labelled_sample, generate_unlabelled_variants
from training.starter.labelled import CURRENT_MAIL_DIRECTORY, load_annotated_mail
from training.starter.ngram_classifiers import fit_ngram_classifiers
from training.starter.samples import HISTORY, TEST, TRAINING, Sample
from training.starter.splits import split_examples
from training.starter.unlabelled import drop_labelled_text
lazy from training.starter.student import DistillationDataset, Student, StudentConfig


def build_vocabulary(known_words: list[bytes]) -> HashedVocabulary:
    return HashedVocabulary(compute_checksums(HashedVocabulary.select_tokens(known_words, 100)))


def test_bracket_annotations_become_sentence_labels(tmp_path):
    record = {"headers": "bulk copied", "text": "The hall is booked. [[Who brings cups?]] Bye now."}
    (path := tmp_path / "mail.jsonl").write_text(json.dumps(record), encoding="utf-8")
    (example,) = load_annotated_mail([path])
    assert example.document.sentences[1] == "Who brings cups?"
    assert example.sentence_labels == {0: False, 1: True, 2: False}
    assert example.document.signals == HeaderSignal.BULK | HeaderSignal.COPIED


def test_split_assignment_is_that_of_the_shipped_weights():
    examples = [
        Example(Document([], str(row)), row % 3 == 0, thread=str(row // 3) if row < 30 else "")
        for row in range(60)
    ]
    remaining, held_out = split_examples(examples, 7)
    assert [int(example.document.subject) for example in held_out] == [
        12,
        13,
        14,
        24,
        25,
        26,
        49,
        56,
        57,
    ]
    assert remaining == [example for example in examples if example not in held_out]


def test_labelled_text_is_dropped_from_unlabelled_samples_regardless_of_formatting():
    distinctive_sentence = "We can't move the piano before the floor is dry."
    labelled = [
        Sample("mailex", TEST, "", [distinctive_sentence, "Thanks"]),
        Sample("mailex", TRAINING, "", ["Ring me"]),
    ]
    texts = [
        ["Hi", "We ca n't move the piano\nbefore the floor is dry ."],
        ["ring me!"],
        ["Thanks"],
    ]
    kept = drop_labelled_text(labelled, [Sample("enron", TRAINING, "", text) for text in texts])
    assert [sample.sentences for sample in kept] == [["Thanks"]]


def test_variants_contain_only_text_from_training_split():
    splits = TEST, HISTORY, TRAINING
    samples = [Sample("current", name, name, [f"{name} " * 5] * 3, False) for name in splits * 10]
    variants = generate_unlabelled_variants(samples, Random(0))
    text = " ".join(line for variant in variants for line in variant.passage.lines)
    assert set(text.split()) & set(splits) == {TRAINING}


def test_augmentation_keeps_a_label_for_each_line():
    sentences = ["It rained all day.", "Please bring the ladder."]
    sample = Sample("mailex", TRAINING, "Roof", sentences, True, [None, False, True])
    random = Random(0)
    variants = [augment_labelled_sample(sample, random) for _ in range(300)]
    assert any(variant.labels[0] for variant in variants)
    for variant in variants:
        labelled_lines = zip(variant.passage.lines, variant.labels, strict=True)
        requests = [text for text, label in labelled_lines if label]
        assert len(requests) == variant.is_action
        assert not any("rained" in text for text in requests)


def test_numpy_network_matches_torch_student():
    torch = pytest.importorskip("torch")
    random = np.random.default_rng(0)

    def generate_line():
        return " ".join(random.choice(list("abcz"), random.choice([0, 3, 9, 200])))

    passages = [
        Passage(generate_line(), [generate_line() for _ in range(sentence_count)])
        for sentence_count in (3, 0, 120, 1)
    ]
    stream = build_vocabulary([b"a", b"b", b"c"]).encode_passages(passages)
    torch.manual_seed(0)
    student = Student(random.normal(size=(5, 8)) * 20, StudentConfig()).half().float().eval()
    batch = DistillationDataset(stream, np.zeros(128)).get_batch(0, len(passages))
    expected = student(batch)[batch.has_target].detach().numpy()
    assert expected.std() > 0.01
    actual = SentenceNetwork(student.to_arrays()).predict_log_odds(stream)
    assert actual == pytest.approx(expected, abs=1e-3)


def test_ngram_classifiers_learn_word_order_of_requests():
    def build_sample(text, is_request):
        sentences, labels = ["we met", text], [False, False, is_request]
        return Sample("mailex", TRAINING, "", sentences, is_request, labels)

    vocabulary = build_vocabulary([])
    samples = [build_sample("can you come", True), build_sample("you can come", False)]
    arrays = fit_ngram_classifiers(samples * 50, vocabulary)
    stream = vocabulary.encode_passages([Passage("can you stay", []), Passage("you can stay", [])])
    features = extract_ngram_features(stream[stream != GAP_ID])
    for view in ("sentence", "document"):
        classifier = NgramClassifier(arrays[f"{view}.weights"], arrays[f"{view}.bias"])
        request, statement = classifier.predict_log_odds(features, np.array([0, 4, 8]))
        assert request > statement + 2


def test_starter_ranks_held_out_current_mail():
    starter, examples = (
        Starter.load(),
        load_annotated_mail(CURRENT_MAIL_DIRECTORY.glob("test*.jsonl")),
    )
    predictions = starter.predict(
        starter.extract_features([example.document for example in examples])
    )
    labels = [example.is_action for example in examples]
    scores = np.array([prediction.score for prediction in predictions])
    assert roc_auc_score(labels, scores) > 0.95
    assert np.mean((scores >= ACTION_THRESHOLD) == labels) > 0.89
