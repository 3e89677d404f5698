from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.qa.classifiers import LinearChain, MaxEnt
from strive_desktop.qa.ensembles import compute_weighted_average, compute_weighted_vote
from strive_desktop.ranking.serialization import from_arrays, to_arrays


def build_random_chain(rng):
    emission = MaxEnt(rng.normal(size=3), rng.normal())
    return LinearChain(rng.normal(size=(2, 2)), rng.normal(), emission)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_forward_backward_equals_summing_over_every_path(seed, length):
    rng = np.random.default_rng(seed)
    chain, features = build_random_chain(rng), rng.normal(size=(length, 3))
    paths = np.array(list(product([0, 1], repeat=length)))
    weights = np.exp(
        paths @ chain.emission.predict_log_odds(features)
        + chain.transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        + chain.start * paths[:, 0]
    )
    expected = np.log(weights @ paths / (weights @ (1 - paths)))
    assert chain.predict_log_odds(features, np.zeros(length, int)) == pytest.approx(expected)


def test_chain_restarts_in_each_thread():
    rng = np.random.default_rng(0)
    chain, features = build_random_chain(rng), rng.normal(size=(7, 3))
    per_thread = [
        chain.predict_log_odds(part, np.zeros(len(part), int)) for part in np.split(features, [3])
    ]
    assert chain.predict_log_odds(features, np.repeat([0, 1], [3, 4])) == pytest.approx(
        np.hstack(per_thread)
    )


def test_long_chain_with_extreme_emissions_stays_finite():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3000, 3)) * 1000
    assert np.isfinite(
        build_random_chain(rng).predict_log_odds(features, np.zeros(3000, int))
    ).all()


def test_chain_round_trips_through_npz(tmp_path):
    chain = build_random_chain(np.random.default_rng(0))
    np.savez(tmp_path / "chain.npz", **to_arrays(chain))
    with np.load(tmp_path / "chain.npz", allow_pickle=False) as arrays:
        np.testing.assert_equal(to_arrays(from_arrays(LinearChain, arrays)), to_arrays(chain))


def test_weighted_average_increments_positive_and_decrements_negative_values():
    assert compute_weighted_average(np.array([[0.1, 0.1, 0.1, -0.7]])) == pytest.approx([0.4])


def test_weighted_vote_orders_by_weight_and_breaks_ties_by_confidence():
    decision_values = np.array([[0.01, -9], [-0.01, 9], [-0.01, 1], [-0.01, -0.01]])
    assert list(np.argsort(-compute_weighted_vote(decision_values, np.array([2, 1])))) == [
        0,
        1,
        2,
        3,
    ]
