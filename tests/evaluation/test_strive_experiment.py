import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from scipy.stats import ttest_rel
from sklearn.metrics import roc_auc_score

from strive_desktop.errors import StriveError
from strive_desktop.evaluation.roc_plot import compute_mean_roc
from strive_desktop.evaluation.strive_experiment import (
    MAX_SENTENCES,
    FoldPredictions,
    check_folds,
    compute_paired_p_value,
    compute_table_1,
    cross_validate,
)
from strive_desktop.ranking.document import Document, Example
from strive_desktop.ranking.ensemble import Fold, build_stacking_inputs, build_striving_inputs
from strive_desktop.ranking.paper.model import STACKING, STRIVE, PaperModel


@pytest.fixture(autouse=True)
def sequential_backend():
    with parallel_config(backend="sequential"):
        yield


def make_corpus(size, prefix="Kindly send me your", seed=0, vocabulary_size=20) -> list[Example]:
    """Return random messages. Alternate ones are positive: `prefix` starts their last sentence."""
    rng = random.Random(seed)

    def make_text():
        return " ".join(f"w{rng.randrange(vocabulary_size)}" for _ in range(5))

    return [
        Example(Document([make_text(), f"{prefix * label} {make_text()}"]), label, {1: label})
        for label in [True, False] * (size // 2)
    ]


@pytest.fixture(scope="module")
def model():
    return PaperModel(make_corpus(60))


def test_model_has_20_outputs_and_138_indicators(model: PaperModel):
    outputs = model.predict_base_outputs([Document(["Hello."]), Document([])])
    assert build_stacking_inputs(outputs).values.shape == (2, 20)
    names, values = build_striving_inputs(outputs, model.best_classifier_name)
    assert values.shape == (2, 158)
    assert np.isfinite(values).all()
    indicator_counts = Counter(name.split(":")[0] for name in names[20:-2])
    for classifier, count in {"kNN": 10, "SVM": 5, "Dnet": 2, "NB": 6, "MBNB": 6}.items():
        for representation in ("words", "n-grams"):
            assert indicator_counts[f"{classifier} (document, {representation})"] == count
            assert indicator_counts[f"{classifier} (sentence, {representation})"] == count + 2


def test_every_method_learns_a_discriminative_phrase(model: PaperModel):
    test_examples = make_corpus(40, seed=1)
    labels = [example.is_action for example in test_examples]
    log_odds_by_method = model.predict_log_odds([example.document for example in test_examples])
    assert len(log_odds_by_method) == 22
    for method, log_odds in log_odds_by_method.items():
        min_auc = 0.99 if method in (STACKING, STRIVE) else 0.75
        assert roc_auc_score(labels, log_odds) > min_auc, method


def test_held_out_fold_does_not_leak_into_training():
    """The labels are noise, so AUC is high only if a thread's duplicates are split across folds."""
    noise = make_corpus(120, prefix="", vocabulary_size=400)
    examples = [replace(example, thread=str(index)) for index, example in enumerate(noise)]
    table = compute_table_1(list(cross_validate(examples * 2, 2)))
    assert max(row.auc for row in table) < 0.65


def test_messages_without_words_rank_at_chance():
    examples = [Example(Document([]), label) for label in [True, False, None] * 10]
    assert {row.auc for row in compute_table_1(list(cross_validate(examples, 2)))} == {0.5}


@pytest.mark.parametrize(
    ("examples", "fold_count", "expected_error"),
    [
        ([], 10, "0 threads with an action and 0 without"),
        (make_corpus(60)[::2], 10, "30 threads with an action and 0 without"),
        (make_corpus(18), 2, "needs 10 of each"),
        (make_corpus(30), 20, "needs 20 of each"),
        ([replace(example, thread="shared") for example in make_corpus(60)], 10, "1 threads"),
        ([Example(Document(["a"] * (MAX_SENTENCES + 1)), True)], 10, "up to 100,000 sentences"),
    ],
)
def test_unsuitable_corpus_is_rejected_with_its_cause(examples, fold_count, expected_error):
    with pytest.raises(StriveError, match=expected_error):
        cross_validate(examples, fold_count)


@pytest.mark.parametrize(
    ("threads", "labels"),
    [
        (["a", "a", "", ""], [True, False, True, False]),
        (["", "", "", ""], [True, True, False, False]),
    ],
    ids=["one training thread", "one held-out class"],
)
def test_uneven_folds_are_rejected(threads, labels):
    first_rows, last_rows = np.array([0, 1]), np.array([2, 3])
    folds = [Fold(first_rows, last_rows), Fold(last_rows, first_rows)]
    with pytest.raises(StriveError, match="too uneven"):
        check_folds(folds, threads, np.array(labels))


def make_predictions(**aucs):
    """Return a fold of one positive and 20 negatives, ranked to give each method its `aucs`."""
    return FoldPredictions(
        np.arange(21) == 0,
        {method: np.append(20 * area - 0.5, np.arange(20)) for method, area in aucs.items()},
    )


def test_table_1_has_expected_metrics():
    predictions = [
        make_predictions(stable=0.8, unstable=0.9, Stacking=0.9, STRIVE=0.95),
        make_predictions(stable=0.8, unstable=0.6, Stacking=0.75, STRIVE=0.9),
    ]
    rows = {row.method: row for row in compute_table_1(predictions)}
    assert rows["stable"].brra == pytest.approx(1)
    assert rows[STRIVE].auc == pytest.approx(0.925)
    assert rows[STRIVE].f1 == pytest.approx(2 / 21)
    assert rows[STRIVE].brra == pytest.approx((0.05 / 0.2 + 0.1 / 0.2) / 2)
    assert rows[STRIVE].drra == pytest.approx((0.05 / 0.1 + 0.1 / 0.2) / 2)
    assert rows[STACKING].p_auc == pytest.approx(ttest_rel([0.9, 0.75], [0.95, 0.9]).pvalue)
    assert not rows[STRIVE].beats_every_base
    ten_fold_table = compute_table_1(predictions * 5)
    assert [row.method for row in ten_fold_table if row.beats_every_base] == [STRIVE]


def test_p_value_is_defined_for_constant_differences():
    assert compute_paired_p_value(np.ones(3), np.ones(3)) == 1
    assert compute_paired_p_value(np.ones(3), np.zeros(3)) == 0


def test_p_value_ignores_rounding_error():
    assert compute_paired_p_value(np.array([0.1 + 0.2, 0.5]), np.array([0.3, 0.5])) == 1
    assert compute_paired_p_value(np.array([0.3, 0.8]), np.array([0.2, 0.7])) == 0


def test_area_under_mean_roc_equals_mean_auc():
    predictions = [make_predictions(a=1.0), make_predictions(a=0.6)]
    false_positive_rates, true_positive_rates = compute_mean_roc(predictions, "a")
    assert np.trapezoid(true_positive_rates, false_positive_rates) == pytest.approx(0.8, abs=0.005)
