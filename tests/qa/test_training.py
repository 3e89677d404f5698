"""Checks the array-based models against the libraries that fit them."""

import numpy as np
import pycrfsuite
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from strive_desktop.qa.lexicon import hash_words
from strive_desktop.ranking.combiner import sigmoid
from training.ask import ensembles
from training.ask.lexicon import fit_lexicon


@pytest.fixture(scope="module")
def sentences():
    rng = np.random.default_rng(0)
    labels = np.repeat(rng.random(50) < 0.3, 4)
    features = rng.normal(size=(200, 3)) + labels[:, None] * [1, -1, 0]
    return features.astype(np.float16).astype(float), labels


@pytest.fixture(scope="module")
def sequences(sentences):
    return list(zip(*(np.split(part, 10) for part in sentences), strict=True))


def test_each_committee_member_is_a_cubic_svm_fitted_without_one_fold(sentences):
    features, labels = sentences
    decision_values = ensembles.fit_cross_validation_committee(
        features, labels
    ).compute_decision_values(features)
    for member, rows in enumerate(np.arange(200) // 50 != np.arange(4)[:, None]):
        svm = SVC(kernel="poly", degree=3, gamma=1 / 3, coef0=1, class_weight="balanced")
        expected = svm.fit(features[rows], labels[rows]).decision_function(features)
        assert decision_values[:, member] == pytest.approx(expected, abs=1e-3)


def test_maxent_is_logistic_regression(sentences):
    expected = LogisticRegression().fit(*sentences).decision_function(sentences[0])
    assert ensembles.fit_maxent(*sentences).predict_log_odds(sentences[0]) == pytest.approx(
        expected
    )


def test_crf_posteriors_equal_crfsuite_marginals(sequences, tmp_path):
    ensembles.train_crf(sequences, tmp_path / "crf")
    features = sequences[0][0]
    with pycrfsuite.Tagger().open(str(tmp_path / "crf")) as tagger:
        tagger.set(ensembles.build_crf_items(features))
        expected = [tagger.marginal("1", row) for row in range(len(features))]
    crf = ensembles.read_crf(tmp_path / "crf", 3)
    assert sigmoid(crf.predict_log_odds(features, np.zeros(20, int))) == pytest.approx(
        expected, abs=1e-4
    )
    assert crf.emission.weights[1] < -0.3  # a feature with negative values is not dropped


def test_hmm_transitions_improve_accuracy_on_runs_of_labels(sentences, sequences):
    features, labels = sentences
    hmm = ensembles.fit_hmm(sequences)
    sequence_predictions = hmm.predict_log_odds(features, np.arange(200) // 20) > 0
    isolated_predictions = hmm.predict_log_odds(features, np.arange(200)) > 0
    assert (sequence_predictions == labels).mean() > (isolated_predictions == labels).mean() > 0.7


def test_words_with_similar_contexts_get_similar_vectors():
    rng = np.random.default_rng(0)
    topics = [["lease", "rent", "floor", "desk"], ["goal", "match", "coach", "ball"]]
    texts = [" ".join(rng.choice(topics[index % 2], 30)) for index in range(40)]
    lexicon = fit_lexicon(texts, dimensions=2)
    keys = hash_words(["rent", "desk", "ball", "unknown"])
    rent, desk, ball, unknown = lexicon.get_unit_vectors(keys)
    assert rent @ desk > 0.9 > 0 > rent @ ball
    assert not unknown.any()
    assert lexicon.get_idf(keys)[0] < lexicon.get_idf(keys)[3] == 1
