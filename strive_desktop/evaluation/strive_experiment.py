"""Sections 3.7 to 3.9 of the STRIVE paper: cross-validation, and the measures of Table 1."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import ttest_rel
from sklearn.metrics import f1_score, roc_auc_score

from strive_desktop.errors import StriveError
from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import Example
from strive_desktop.ranking.ensemble import Fold, RowIndices, split_by_thread
from strive_desktop.ranking.metrics import compute_rra
from strive_desktop.ranking.paper.features import Labels
from strive_desktop.ranking.paper.model import STACKING, STRIVE, PaperModel

SIGNIFICANCE_LEVEL = 0.05
MAX_SENTENCES = 100_000  # kNN's run time is quadratic in the sentence count
_MIN_THREADS_PER_CLASS = 10
_ROUNDING_TOLERANCE = 1e-12  # AUC or F1 values that are closer than this are equal


class FoldPredictions(NamedTuple):
    """The labels of one held-out fold, and each method's log-odds for it."""

    labels: Labels
    log_odds_by_method: Mapping[str, Floats]


@dataclass(frozen=True)
class MethodMetrics:
    """One row of Table 1: means over the folds, and p-values of t-tests paired by fold.

    The field names are the keys of `strive evaluate --json`.
    """

    method: str
    f1: float
    auc: float
    auc_deviation: float
    brra: float  # RRA against the base classifier with the best mean AUC
    drra: float  # RRA against dynamic selection of the best base classifier in each fold
    p_auc: float  # against STRIVE
    p_f1: float  # against STRIVE
    beats_every_base: bool  # in AUC, at `SIGNIFICANCE_LEVEL`


def cross_validate(examples: Sequence[Example], fold_count: int) -> Iterator[FoldPredictions]:
    """Return an iterator that yields the predictions of each fold when they are ready.

    `examples` without a message label are ignored. An unsuitable corpus raises `StriveError` at
    the call, before the iteration.
    """
    labelled_examples = [example for example in examples if example.is_action is not None]
    threads = [example.thread for example in labelled_examples]
    labels = np.array([example.is_action for example in labelled_examples], dtype=bool)
    _check_sentence_count(labelled_examples)
    _check_class_sizes(threads, labels, fold_count)
    folds = split_by_thread(threads, labels, fold_count)
    check_folds(folds, threads, labels)
    # joblib divides the BLAS threads among processes, but cannot start one in a packaged app.
    worker_type = "threads" if getattr(sys, "frozen", False) else "processes"
    worker_count = min(len(folds), os.process_cpu_count() or 1)
    parallel = Parallel(worker_count, prefer=worker_type, return_as="generator")
    predictions: Iterator[FoldPredictions] = parallel(
        delayed(_predict_fold)(labelled_examples, fold) for fold in folds
    )
    return predictions


def _predict_fold(examples: Sequence[Example], fold: Fold) -> FoldPredictions:
    model = PaperModel([examples[row] for row in fold.training])
    held_out_examples = [examples[row] for row in fold.held_out]
    return FoldPredictions(
        np.array([example.is_action for example in held_out_examples], dtype=bool),
        model.predict_log_odds([example.document for example in held_out_examples]),
    )


def _check_sentence_count(examples: Sequence[Example]) -> None:
    sentence_count = sum(len(example.document.sentences) for example in examples)
    if sentence_count > MAX_SENTENCES:
        raise StriveError(
            f"The experiment takes up to {MAX_SENTENCES:,} sentences, and this corpus has "
            f"{sentence_count:,}. Evaluate a sample of it."
        )


def _check_class_sizes(threads: Sequence[str], labels: Labels, fold_count: int) -> None:
    positive_count = _count_threads(threads, np.flatnonzero(labels))
    negative_count = _count_threads(threads, np.flatnonzero(~labels))
    required_count = max(fold_count, _MIN_THREADS_PER_CLASS)
    if min(positive_count, negative_count) < required_count:
        raise StriveError(
            f"Too few labels for {fold_count} folds: there are {positive_count} threads with an "
            f"action and {negative_count} without, and the experiment needs {required_count} of "
            "each."
        )


def check_folds(folds: Sequence[Fold], threads: Sequence[str], labels: Labels) -> None:
    """Raise `StriveError` unless each fold holds out both classes and trains on several threads."""
    for fold in folds:
        if len(set(labels[fold.held_out])) < 2 or _count_threads(threads, fold.training) < 2:
            raise StriveError(
                f"The threads are too uneven to give each of {len(folds)} folds both kinds of "
                "message. Try another number of folds."
            )


def _count_threads(threads: Sequence[str], rows: RowIndices) -> int:
    """Count the distinct `threads` at `rows`. An example without a thread counts as one."""
    return len({threads[row] or row for row in rows})


def compute_table_1(predictions: Sequence[FoldPredictions]) -> list[MethodMetrics]:
    """Return one row per method, in the order of `log_odds_by_method`."""
    methods = list(predictions[0].log_odds_by_method)
    aucs = {method: _compute_fold_aucs(predictions, method) for method in methods}
    f1_scores = {method: _compute_fold_f1_scores(predictions, method) for method in methods}
    base_aucs = [aucs[method] for method in methods if method not in (STACKING, STRIVE)]
    return [
        MethodMetrics(
            method,
            f1=float(f1_scores[method].mean()),
            auc=float(aucs[method].mean()),
            auc_deviation=float(aucs[method].std(ddof=1)),
            brra=_compute_brra(aucs[method], base_aucs),
            drra=_compute_drra(aucs[method], base_aucs),
            p_auc=compute_paired_p_value(aucs[method], aucs[STRIVE]),
            p_f1=compute_paired_p_value(f1_scores[method], f1_scores[STRIVE]),
            beats_every_base=all(_is_significantly_higher(aucs[method], b) for b in base_aucs),
        )
        for method in methods
    ]


def _compute_fold_aucs(predictions: Sequence[FoldPredictions], method: str) -> Floats:
    return np.array([roc_auc_score(labels, log_odds[method]) for labels, log_odds in predictions])


def _compute_fold_f1_scores(predictions: Sequence[FoldPredictions], method: str) -> Floats:
    return np.array([f1_score(labels, log_odds[method] > 0) for labels, log_odds in predictions])


def _compute_brra(aucs: Floats, base_aucs: Sequence[Floats]) -> float:
    """Return the RRA of `aucs` relative to the best AUC performer among `base_aucs`."""
    return _compute_mean_rra(aucs, max(base_aucs, key=lambda fold_aucs: fold_aucs.mean()))


def _compute_drra(aucs: Floats, base_aucs: Sequence[Floats]) -> float:
    """Return the RRA of `aucs` relative to perfect dynamic selection from `base_aucs` per fold."""
    return _compute_mean_rra(aucs, np.max(base_aucs, axis=0))


def _compute_mean_rra(aucs: Floats, baseline_aucs: Floats) -> float:
    return float(np.mean(list(map(compute_rra, aucs, baseline_aucs, strict=True))))


def _is_significantly_higher(aucs: Floats, baseline_aucs: Floats) -> bool:
    if aucs.mean() <= baseline_aucs.mean():
        return False
    return compute_paired_p_value(aucs, baseline_aucs) < SIGNIFICANCE_LEVEL


def compute_paired_p_value(first: Floats, second: Floats) -> float:
    """Return the p-value of a two-tailed paired t-test between `first` and `second`.

    For constant differences, where SciPy warns or returns NaN, it is 1 if they are zero, else 0.
    """
    differences = first - second
    if np.ptp(differences) < _ROUNDING_TOLERANCE:
        return 1.0 if abs(differences.mean()) < _ROUNDING_TOLERANCE else 0.0
    return float(ttest_rel(first, second).pvalue)
