"""Fits the paper's base models and ensembles, and our combiner, to ROUGE-labelled sentences."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pycrfsuite
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from strive_desktop.qa.arrays import Floats, Integers, Mask
from strive_desktop.qa.classifiers import ClippingScaler, LinearChain, MaxEnt, PolynomialSvms
from strive_desktop.qa.ensembles import (
    CLASSIFIER_NAMES,
    SentenceClassifiers,
    SentenceEnsembles,
    build_combiner_inputs,
)
from strive_desktop.qa.estimators import PoolEstimates
from strive_desktop.ranking.combiner import Combiner
from strive_desktop.ranking.ensemble import split_by_thread
from training.ask.examples import QuestionExample
from training.ask.sampling import TrainingRows, fit_scaler, sample_rows, stack_rows

_FOLD_COUNT = 3
_COMMITTEE_SIZE = 4
_SVM_SAMPLE_SENTENCES = 8000
_MAXENT_SAMPLE_SENTENCES = 100_000
_SEQUENCE_SENTENCES = 80  # for each question, around the sentence with the best expected ROUGE

type LabelledSequences = Sequence[tuple[Floats, Mask]]


class EstimatedExample(NamedTuple):
    example: QuestionExample
    estimates: PoolEstimates


def fit_ensembles(items: Sequence[EstimatedExample]) -> SentenceEnsembles:
    """Fit the ensembles. The vote weights and the combiner use out-of-fold decision values."""
    rng = np.random.default_rng(0)
    held_out = _predict_out_of_fold(items, rng)
    rouge_scores = np.mean([_compute_top_rouge(item, values) for item, values in held_out], axis=0)
    vote_weights = compute_vote_weights(rouge_scores)
    inputs, targets, weights = stack_rows(
        _sample_combiner_rows(item, values, vote_weights, rng) for item, values in held_out
    )
    combiner = Combiner.fit(inputs, targets, weights, shrinkage=30)

    classifiers = _fit_classifiers(items, rng)
    features, labels = _sample_sentences(items, _SVM_SAMPLE_SENTENCES, rng)
    committee = fit_cross_validation_committee(classifiers.scaler.transform(features), labels)
    return SentenceEnsembles(committee, vote_weights, combiner, classifiers)


def compute_vote_weights(rouge_scores: Floats) -> Floats:
    """Map the classifiers' `rouge_scores` linearly to the paper's weights, from 1 to 5."""
    return np.asarray(1 + 4 * (rouge_scores - rouge_scores.min()) / np.ptp(rouge_scores))


def fit_cross_validation_committee(features: Floats, labels: Mask) -> PolynomialSvms:
    """Fit the paper's CVC: four SVMs, each of which leaves out a different 25% of the rows."""
    subsets = [training_rows for training_rows, _ in KFold(_COMMITTEE_SIZE).split(features)]
    return fit_svms(features, labels, subsets)


def fit_svms(features: Floats, labels: Mask, subsets: Sequence[Integers]) -> PolynomialSvms:
    """Fit one SVM to each of the row `subsets`."""
    support = features.astype(np.float16)  # fitted as stored, so that rounding changes nothing
    coefficients, biases = np.zeros((len(labels), len(subsets)), dtype=np.float32), []
    for column, rows in enumerate(subsets):
        svm = SVC(kernel="poly", degree=3, gamma="auto", coef0=1, class_weight="balanced")
        svm.fit(support[rows].astype(float), labels[rows])
        coefficients[rows[svm.support_], column] = svm.dual_coef_[0]
        biases.append(svm.intercept_[0])
    is_support = coefficients.any(axis=1)
    return PolynomialSvms(support[is_support], coefficients[is_support], np.array(biases))


def fit_maxent(features: Floats, labels: Mask) -> MaxEnt:
    model = LogisticRegression(max_iter=1000).fit(features, labels)
    return MaxEnt(model.coef_[0], model.intercept_[0])


def fit_hmm(sequences: LabelledSequences) -> LinearChain:
    """Fit Gaussian emissions with a shared covariance, and transitions with add-one smoothing."""
    features, labels = map(np.concatenate, zip(*sequences, strict=True))
    mean_0, mean_1 = features[~labels].mean(axis=0), features[labels].mean(axis=0)
    covariance = np.cov((features - np.where(labels[:, None], mean_1, mean_0)).T)
    weights = np.linalg.solve(covariance + 1e-2 * np.eye(len(mean_1)), mean_1 - mean_0)
    transition_codes = np.concatenate([2 * states[:-1] + states[1:] for _, states in sequences])
    transition_counts = np.bincount(transition_codes, minlength=4).reshape(2, 2) + 1
    start_counts = np.bincount([states[0] for _, states in sequences], minlength=2) + 1
    return LinearChain(
        transitions=np.log(transition_counts / transition_counts.sum(axis=1, keepdims=True)),
        start=np.array(np.log(start_counts[1] / start_counts[0])),
        emission=MaxEnt(weights, -weights @ (mean_1 + mean_0) / 2),
    )


def build_crf_items(features: Floats) -> list[dict[str, float]]:
    """Convert `features` to CRFsuite items, with each column's index as its name."""
    return [
        {"bias": 1, **{str(column): value for column, value in enumerate(row)}}
        for row in features.tolist()
    ]


def train_crf(sequences: LabelledSequences, model_path: Path) -> None:
    # CRFsuite drops a feature whose values sum to less than `minfreq`, and ours can be negative.
    parameters = {"c2": 1, "max_iterations": 80, "feature.minfreq": -1e9}
    trainer = pycrfsuite.Trainer(params=parameters, verbose=False)
    for features, states in sequences:
        trainer.append(build_crf_items(features), [str(int(state)) for state in states])
    trainer.train(str(model_path))


def read_crf(model_path: Path, feature_count: int) -> LinearChain:
    with pycrfsuite.Tagger().open(str(model_path)) as tagger:
        model = tagger.info()
    *weights, bias = (
        model.state_features.get((name, "1"), 0) - model.state_features.get((name, "0"), 0)
        for name in [*map(str, range(feature_count)), "bias"]
    )
    transitions = [
        [model.transitions.get((source, target), 0) for target in "01"] for source in "01"
    ]
    return LinearChain(
        transitions=np.array(transitions),
        start=np.array(0.0),
        emission=MaxEnt(np.array(weights), np.array(bias)),
    )


def _predict_out_of_fold(
    items: Sequence[EstimatedExample], rng: np.random.Generator
) -> list[tuple[EstimatedExample, Floats]]:
    """Pair each of `items` with decision values from classifiers fitted without its series."""
    groups = [example.series for example, _ in items]
    strata = [example.is_single_thread for example, _ in items]
    held_out: list[tuple[EstimatedExample, Floats]] = []
    for training_rows, held_out_rows in split_by_thread(groups, strata, _FOLD_COUNT):
        classifiers = _fit_classifiers([items[row] for row in training_rows], rng)
        held_out += [
            (items[row], classifiers.compute_decision_values(items[row].estimates))
            for row in held_out_rows
        ]
    return held_out


def _fit_classifiers(
    items: Sequence[EstimatedExample], rng: np.random.Generator
) -> SentenceClassifiers:
    features, labels = _sample_sentences(items, _MAXENT_SAMPLE_SENTENCES, rng)
    scaler = fit_scaler(features)
    svm_features, svm_labels = _sample_sentences(items, _SVM_SAMPLE_SENTENCES, rng)
    sequences = [_extract_sequence(item, scaler) for item in items]
    with TemporaryDirectory() as directory:
        train_crf(sequences, Path(directory, "crf"))
        crf = read_crf(Path(directory, "crf"), features.shape[1])
    classifiers = SentenceClassifiers(
        scaler=scaler,
        svm=fit_svms(scaler.transform(svm_features), svm_labels, [np.arange(len(svm_labels))]),
        hmm=fit_hmm(sequences),
        crf=crf,
        maxent=fit_maxent(scaler.transform(features), labels),
        thresholds=np.zeros(len(CLASSIFIER_NAMES)),
    )
    return replace(classifiers, thresholds=_fit_thresholds(classifiers, items[::10]))


def _fit_thresholds(classifiers: SentenceClassifiers, items: Sequence[EstimatedExample]) -> Floats:
    """Return the thresholds at which each classifier has the positive rate of the labels."""
    values = np.concatenate([classifiers.compute_decision_values(item.estimates) for item in items])
    positive_rate = np.concatenate([item.example.labels for item in items]).mean()
    return np.asarray(np.quantile(values, 1 - positive_rate, axis=0))


def _sample_sentences(
    items: Sequence[EstimatedExample], size: int, rng: np.random.Generator
) -> tuple[Floats, Mask]:
    """Sample about `size` sentences by their expected ROUGE, independently of their labels."""
    features, labels = [], []
    for example, estimates in items:
        importance = estimates.expected_rouge**3
        # Low-scoring sentences are sampled too, since a cubic kernel extrapolates arbitrarily.
        rows, _ = sample_rows(importance + importance.mean() / 4, size / len(items), rng)
        features.append(estimates.features[rows])
        labels.append(example.labels[rows])
    return np.concatenate(features), np.concatenate(labels)


def _extract_sequence(item: EstimatedExample, scaler: ClippingScaler) -> tuple[Floats, Mask]:
    example, estimates = item
    thread_indices = estimates.matches.pool.thread_indices
    best_row = estimates.expected_rouge.argmax()
    is_in_window = abs(np.arange(len(thread_indices)) - best_row) <= _SEQUENCE_SENTENCES // 2
    is_selected = is_in_window & (thread_indices == thread_indices[best_row])
    return scaler.transform(estimates.features[is_selected]), example.labels[is_selected]


def _compute_top_rouge(item: EstimatedExample, decision_values: Floats) -> Floats:
    """Return the mean ROUGE of each classifier's four top-ranked sentences."""
    top_rows = np.argsort(-decision_values, axis=0)[:4]
    return np.asarray(item.example.rouge[top_rows].mean(axis=0))


def _sample_combiner_rows(
    item: EstimatedExample, decision_values: Floats, vote_weights: Floats, rng: np.random.Generator
) -> TrainingRows:
    """Sample rows whose target is the sentence's ROUGE, which a label only approximates."""
    example, estimates = item
    rows, _ = sample_rows(estimates.expected_rouge**2, 80, rng)
    inputs = build_combiner_inputs(estimates, decision_values, vote_weights)
    return inputs[rows], example.rouge[rows], estimates.matches.pool.token_counts[rows] / 10
