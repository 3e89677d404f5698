from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from strive_desktop.ranking.combiner import Combiner, sigmoid
from strive_desktop.ranking.serialization import from_arrays, to_arrays

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(400, 3)) * [1, 100, 0.01] + [0, 50, 1]
LABELS = RNG.random(400) < sigmoid(2 * INPUTS[:, 0] - INPUTS[:, 1] / 100)
COMBINER = Combiner.fit(INPUTS, LABELS)


def test_fit_is_weighted_logistic_regression():
    weights = np.linspace(0.1, 3, len(LABELS))
    standardized_inputs = (INPUTS - INPUTS.mean(axis=0)) / INPUTS.std(axis=0)
    expected = LogisticRegression(alpha=5, tol=1e-9).fit(
        standardized_inputs, LABELS, sample_weight=weights
    )
    fitted = Combiner.fit(INPUTS, LABELS, weights, shrinkage=5)
    assert fitted.predict_probability(INPUTS) == pytest.approx(
        expected.predict_proba(standardized_inputs)[:, 1], abs=1e-4
    )


def test_contributions_and_bias_sum_to_log_odds():
    probability = COMBINER.predict_probability(INPUTS)
    total = COMBINER.compute_contributions(INPUTS).sum(axis=1) + COMBINER.bias
    assert total == pytest.approx(np.log(probability / (1 - probability)))


def test_constant_input_does_not_affect_predictions():
    inputs = np.column_stack([INPUTS, np.full(400, 0.1), np.zeros(400)])
    fitted = Combiner.fit(inputs, LABELS)
    inputs[:, 3:] = 7
    assert fitted.predict_probability(inputs) == pytest.approx(COMBINER.predict_probability(INPUTS))


def test_refit_without_labels_changes_nothing():
    assert COMBINER.refit(INPUTS[:0], []).predict_log_odds(INPUTS) == pytest.approx(
        COMBINER.predict_log_odds(INPUTS)
    )


def test_refit_changes_only_weights_with_low_shrinkage():
    refitted = COMBINER.refit(INPUTS, ~LABELS, shrinkage=[1, 1e9, 1e9], bias_shrinkage=1e9)
    assert refitted.weights[0] < 0 < COMBINER.weights[0]
    assert refitted.weights[1:] == pytest.approx(COMBINER.weights[1:], abs=1e-5)
    assert refitted.bias == pytest.approx(COMBINER.bias, abs=1e-5)


def test_refit_converges_from_large_inverted_weights():
    inverted = replace(COMBINER, weights=-50 * COMBINER.weights)
    refitted = inverted.refit(INPUTS, LABELS, shrinkage=1e-4)
    assert refitted.predict_probability(INPUTS) == pytest.approx(
        COMBINER.predict_probability(INPUTS), abs=0.02
    )


def test_combiner_round_trips_through_npz(tmp_path):
    np.savez(tmp_path / "model.npz", **to_arrays(COMBINER, "c."))
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        loaded = from_arrays(Combiner, arrays, "c.")
    assert np.array_equal(loaded.predict_log_odds(INPUTS), COMBINER.predict_log_odds(INPUTS))
