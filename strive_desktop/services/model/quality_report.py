"""Cross-validates the personal model on the user's labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# Lazy because scikit-learn takes 0.8 s to import, and the window imports this module's dataclasses.
lazy from sklearn.metrics import roc_auc_score, roc_curve

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.personal.batch import BoolArray
from strive_desktop.ranking.personal.model import PersonalModel
from strive_desktop.ranking.personal.training_set import PersonalTrainingSet
from strive_desktop.services.model import scoring, training
from strive_desktop.services.progress import Progress, ProgressCallback, Stage, ignore_progress
from strive_desktop.storage import annotation_store, messages
from strive_desktop.storage.database import Library

MIN_LABELS_PER_CLASS = 10  # with fewer, an AUC is mostly sampling noise

_FOLD_COUNT = 4
_LEARNING_CURVE_LABEL_COUNTS = (5, 20, 100, 500)
_MAX_SUSPECT_LABEL_PROBABILITY = 0.15
_MAX_SUSPECT_LABELS = 50


@dataclass(frozen=True)
class RocResult:
    auc: float
    roc: list[tuple[float, float]]  # false and true positive rates, from (0, 0) to (1, 1)


class CurvePoint(NamedTuple):
    label_count: int  # the size of the training set; 0 is the starter
    auc: float


class SuspectLabel(NamedTuple):
    message: int
    label: bool
    score: float  # from a model fitted without the message's thread


@dataclass(frozen=True)
class QualityReport:
    """With fewer than `MIN_LABELS_PER_CLASS` labels of either class, only the counts are set."""

    action_count: int  # messages labelled as an action
    non_action_count: int
    sentence_count: int  # labelled sentences
    starter: RocResult | None
    personal: RocResult | None  # out of fold
    learning_curve: list[CurvePoint]
    suspect_labels: list[SuspectLabel]  # the least probable first


def build_quality_report(
    library: Library, on_progress: ProgressCallback = ignore_progress
) -> QualityReport:
    """Cross-validate without changing any stored score. This fits many models: use a worker."""
    on_progress(Progress(Stage.VALIDATING))
    message_ids, examples = [], []
    for message in messages.iter_messages(library, annotation_store.get_labelled_ids(library)):
        message_ids.append(message.id)
        examples.append(training.build_example(message))
    action_count = sum(example.is_action is True for example in examples)
    non_action_count = sum(example.is_action is False for example in examples)
    sentence_count = sum(len(example.sentence_labels) for example in examples)
    if min(action_count, non_action_count) < MIN_LABELS_PER_CLASS:
        return QualityReport(action_count, non_action_count, sentence_count, None, None, [], [])

    training_set = PersonalTrainingSet(
        scoring.get_starter(), examples, training.load_background_sample(library)
    )
    has_label = training_set.has_message_label
    labels = training_set.labels[has_label]
    scores_by_size = {
        size: scores[has_label]
        for size, scores in _predict_out_of_fold(training_set, on_progress).items()
    }
    personal_scores = scores_by_size[max(scores_by_size)]
    return QualityReport(
        action_count,
        non_action_count,
        sentence_count,
        _compute_roc(labels, scores_by_size[0]),
        _compute_roc(labels, personal_scores),
        [
            CurvePoint(size, float(roc_auc_score(labels, scores)))
            for size, scores in scores_by_size.items()
        ],
        _find_suspect_labels(np.array(message_ids)[has_label].tolist(), labels, personal_scores),
    )


def _predict_out_of_fold(
    training_set: PersonalTrainingSet, on_progress: ProgressCallback
) -> dict[int, Floats]:
    """Return each example's out-of-fold score, keyed by the number of training examples."""
    batch = training_set.batch
    folds = training_set.split_folds(np.arange(len(batch)), _FOLD_COUNT)
    max_size = max(len(train_rows) for train_rows, _ in folds)
    sizes = [size for size in _LEARNING_CURVE_LABEL_COUNTS if size < max_size / 1.5] + [max_size]
    scores = {size: sigmoid(batch.starter_log_odds) for size in (0, *sizes)}
    fitted_count = 0
    for train_rows, test_rows in folds:
        shuffled_rows = np.random.default_rng(0).permutation(train_rows)
        for size in filter(None, sizes):
            model = PersonalModel.fit_subset(training_set, np.sort(shuffled_rows[:size]))
            scores[size][test_rows] = sigmoid(model.predict_log_odds(batch))[test_rows]
            fitted_count += size
            on_progress(Progress(Stage.VALIDATING, fitted_count / (sum(sizes) * len(folds))))
    return scores


def _compute_roc(labels: BoolArray, scores: Floats) -> RocResult:
    false_positive_rates, true_positive_rates, _ = roc_curve(
        labels, scores, drop_intermediate=False
    )
    points = zip(false_positive_rates.tolist(), true_positive_rates.tolist(), strict=True)
    return RocResult(float(roc_auc_score(labels, scores)), list(points))


def _find_suspect_labels(
    message_ids: list[int], labels: BoolArray, scores: Floats
) -> list[SuspectLabel]:
    """Return the `labels` that are least probable under the out-of-fold `scores`."""
    label_probabilities = np.where(labels, scores, 1 - scores)
    return [
        SuspectLabel(message_ids[row], bool(labels[row]), float(scores[row]))
        for row in np.argsort(label_probabilities, kind="stable")[:_MAX_SUSPECT_LABELS]
        if label_probabilities[row] <= _MAX_SUSPECT_LABEL_PROBABILITY
    ]
