import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.ranking.ensemble import (
    ClassifierOutput,
    Ensemble,
    build_history,
    build_stacking_inputs,
    build_striving_inputs,
    select_best_classifier,
    split_by_thread,
)

ENSEMBLE = Ensemble(
    {
        "identity": lambda batch: ClassifierOutput(batch, {"size": abs(batch)}),
        "negated": lambda batch: ClassifierOutput(-batch, {}),
        "constant": lambda batch: ClassifierOutput(np.ones_like(batch), {}),
    }
)
OUTPUTS = ENSEMBLE.predict(np.array([2.0, -3.0]))


def test_stacking_inputs_are_only_log_odds():
    names, values = build_stacking_inputs(OUTPUTS)
    assert names == ("identity", "negated", "constant")
    assert values.tolist() == [[2, -2, 1], [-3, 3, 1]]


def test_striving_inputs_add_reliability_and_voting_indicators():
    names, values = build_striving_inputs(OUTPUTS, best_name="identity")
    assert names[3:] == ("identity: size", "PercentPredictingPositive", "PercentAgreeWBest")
    assert values[:, 3:].tolist() == [[2, 2 / 3, 1 / 2], [3, 2 / 3, 0]]


def test_best_classifier_has_highest_auc():
    assert select_best_classifier(OUTPUTS, [False, True]) == "negated"


@given(st.lists(st.tuples(st.sampled_from(["", *"abcdef"]), st.booleans()), min_size=1))
def test_folds_hold_out_each_example_once_and_keep_threads_whole(examples):
    threads, labels = zip(*examples, strict=True)
    folds = split_by_thread(threads, labels, 4)
    all_rows = list(range(len(examples)))
    assert sorted(row for fold in folds for row in fold.held_out) == all_rows
    for training, held_out in folds:
        assert sorted([*training, *held_out]) == all_rows
        assert {threads[row] for row in training} & {threads[row] for row in held_out} <= {""}


def test_folds_are_stratified():
    labels = np.arange(100) < 10
    folds = split_by_thread([""] * 100, labels, 10)
    assert [(len(held_out), labels[held_out].sum()) for _, held_out in folds] == [(10, 1)] * 10


@pytest.mark.parametrize(
    ("threads", "labels", "expected_sizes"),
    [
        ([], [], []),
        (["a", "a"], [True, False], [2]),
        (["a", "b"], [True, False], [1, 1]),
        (["a", "a", "b", "b"], [True] * 4, [2, 2]),
        ([""] * 8, [False] * 8, [2] * 4),
        ([""] * 8, [True] + [False] * 7, [2] * 4),
    ],
)
def test_folds_accept_few_threads_and_rare_or_missing_classes(threads, labels, expected_sizes):
    assert [len(fold.held_out) for fold in split_by_thread(threads, labels, 4)] == expected_sizes


def test_folds_are_deterministic():
    threads, labels = [str(row // 2) for row in range(40)], np.arange(40) % 3 == 0
    first, second = (
        [fold.held_out.tolist() for fold in split_by_thread(threads, labels, 4)] for _ in range(2)
    )
    assert first == second


def test_history_is_in_row_order():
    folds = split_by_thread(list("abacbdd"), [0, 1, 0, 1, 0, 1, 1], 3)
    outputs = build_history(folds, lambda fold: ENSEMBLE.predict(-fold.held_out))
    assert outputs["negated"].log_odds.tolist() == list(range(7))
    assert outputs["identity"].indicators["size"].tolist() == list(range(7))
