"""Ensembles of base classifiers, and the cross-validated history on which a combiner is fitted.

A *batch* is a set of documents, preprocessed once into the type that all members accept.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

# scikit-learn takes 0.8 s to import, and only training needs it.
lazy from sklearn.metrics import roc_auc_score
lazy from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from strive_desktop.ranking.combiner import Floats

type RowIndices = NDArray[np.intp]


class ClassifierOutput(NamedTuple):
    """A base classifier's log-odds and reliability indicators for each document of a batch."""

    log_odds: Floats
    indicators: Mapping[str, Floats]

    def take(self, rows: RowIndices) -> ClassifierOutput:
        indicators = {name: values[rows] for name, values in self.indicators.items()}
        return ClassifierOutput(self.log_odds[rows], indicators)


def concatenate_outputs(outputs: Sequence[ClassifierOutput]) -> ClassifierOutput:
    """Concatenate one classifier's `outputs` for several batches."""
    return ClassifierOutput(
        np.concatenate([output.log_odds for output in outputs]),
        {
            name: np.concatenate([output.indicators[name] for output in outputs])
            for name in outputs[0].indicators
        },
    )


type ClassifierOutputs = Mapping[str, ClassifierOutput]  # by classifier name


class BaseClassifier[Batch](Protocol):
    def __call__(self, batch: Batch, /) -> ClassifierOutput: ...


class CombinerInputs(NamedTuple):
    """A combiner's input matrix, with a row per document and a column per name."""

    names: tuple[str, ...]
    values: Floats


@dataclass(frozen=True)
class Ensemble[Batch]:
    members: Mapping[str, BaseClassifier[Batch]]

    def predict(self, batch: Batch) -> ClassifierOutputs:
        return {name: classifier(batch) for name, classifier in self.members.items()}


def build_stacking_inputs(outputs: ClassifierOutputs) -> CombinerInputs:
    """Return the log-odds of each of `outputs`, in a column named after its classifier."""
    return _stack_columns({name: output.log_odds for name, output in outputs.items()})


def build_striving_inputs(outputs: ClassifierOutputs, best_name: str) -> CombinerInputs:
    """Return the log-odds, each indicator as "classifier: indicator", and the voting indicators.

    `best_name` names the classifier to which PercentAgreeWBest refers.
    """
    columns = {name: output.log_odds for name, output in outputs.items()}
    for name, output in outputs.items():
        columns |= {
            f"{name}: {indicator}": values for indicator, values in output.indicators.items()
        }
    return _stack_columns(columns | _compute_voting_indicators(outputs, best_name))


def _compute_voting_indicators(outputs: ClassifierOutputs, best_name: str) -> dict[str, Floats]:
    votes = np.array([output.log_odds > 0 for output in outputs.values()])
    agreeing_counts = (votes == (outputs[best_name].log_odds > 0)).sum(axis=0) - 1
    return {
        "PercentPredictingPositive": votes.mean(axis=0),
        "PercentAgreeWBest": agreeing_counts / max(len(votes) - 1, 1),
    }


def select_best_classifier(outputs: ClassifierOutputs, labels: ArrayLike) -> str:
    """Return the name of the classifier in `outputs` with the highest AUC on `labels`."""
    return max(outputs, key=lambda name: roc_auc_score(labels, outputs[name].log_odds))


def _stack_columns(columns: Mapping[str, Floats]) -> CombinerInputs:
    return CombinerInputs(
        tuple(columns), np.column_stack(list(columns.values())).astype(np.float64)
    )


class Fold(NamedTuple):
    training: RowIndices
    held_out: RowIndices


def split_by_thread(threads: Sequence[str], labels: ArrayLike, count: int) -> list[Fold]:
    """Return up to `count` deterministic folds, grouped by `threads` and stratified by `labels`.

    An example whose thread is "" is a group of its own. A single group gives one fold, with no
    training rows.
    """
    group_ids: dict[str | int, int] = {}
    groups = [
        group_ids.setdefault(thread or row, len(group_ids)) for row, thread in enumerate(threads)
    ]
    rows = np.arange(len(threads))
    fold_count = min(count, len(group_ids))
    if fold_count < 2:
        return [Fold(rows[:0], rows)] if len(rows) else []

    classes = np.asarray(labels, dtype=bool)
    if np.bincount(classes).max() >= fold_count:
        splitter = StratifiedGroupKFold(fold_count, shuffle=True, random_state=0)
    else:  # StratifiedGroupKFold needs a class with at least one example per fold
        splitter = GroupKFold(fold_count)
    with warnings.catch_warnings():
        # A user's first labels often include a class with fewer examples than `fold_count`.
        warnings.filterwarnings("ignore", "The least populated class", UserWarning)
        folds = [Fold(*split) for split in splitter.split(rows, classes, groups)]
    return [fold for fold in folds if len(fold.held_out)]


def build_history(
    folds: Sequence[Fold], predict_held_out: Callable[[Fold], ClassifierOutputs]
) -> ClassifierOutputs:
    """Return the out-of-fold outputs for all examples, in row order: the paper's *history*."""
    fold_outputs = [predict_held_out(fold) for fold in folds]
    order = np.argsort(np.concatenate([fold.held_out for fold in folds]))
    return {
        name: concatenate_outputs([outputs[name] for outputs in fold_outputs]).take(order)
        for name in fold_outputs[0]
    }
