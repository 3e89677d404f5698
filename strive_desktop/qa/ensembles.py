"""The paper's homogeneous and heterogeneous ensembles (§2), and our combiner of its classifiers."""

from dataclasses import dataclass

import numpy as np

from strive_desktop.qa.arrays import Floats
from strive_desktop.qa.classifiers import ClippingScaler, LinearChain, MaxEnt, PolynomialSvms
from strive_desktop.qa.estimators import PoolEstimates
from strive_desktop.ranking.combiner import Combiner, sigmoid
from strive_desktop.ranking.ensemble import ClassifierOutput, build_striving_inputs
from strive_desktop.ranking.serialization import serialize_as

CLASSIFIER_NAMES = ("SVM", "HMM", "CRF", "MaxEnt")


def compute_weighted_average(decision_values: Floats) -> Floats:
    """Combine the columns of `decision_values` by the paper's "simple weighted averaging".

    A decision value is incremented by 1 if it is positive, and decremented by 1 otherwise.
    """
    average: Floats = (decision_values + np.where(decision_values > 0, 1, -1)).mean(axis=1)
    return average


def compute_weighted_vote(decision_values: Floats, vote_weights: Floats) -> Floats:
    """Combine the columns of `decision_values` by the paper's "weighted voting".

    A positive decision adds its classifier's weight, and a negative one adds nothing. The paper
    leaves ties open. We add the mean confidence, which is less than any one vote: it breaks ties,
    and can reorder sentences whose votes differ by less than 1.
    """
    votes: Floats = (decision_values > 0) @ vote_weights + sigmoid(decision_values).mean(axis=1)
    return votes


@dataclass(frozen=True)
class SentenceClassifiers:
    """The base models of the heterogeneous ensemble."""

    scaler: ClippingScaler
    svm: PolynomialSvms
    hmm: LinearChain
    crf: LinearChain
    maxent: MaxEnt
    thresholds: Floats  # at which each classifier's positive rate equals that of the labels

    def compute_decision_values(self, estimates: PoolEstimates) -> Floats:
        """Return a column for each of `CLASSIFIER_NAMES`, positive for an answer sentence."""
        features = self.scaler.transform(estimates.features)
        thread_indices = estimates.matches.pool.thread_indices
        columns = [
            self.svm.compute_decision_values(features),
            self.hmm.predict_log_odds(features, thread_indices),
            self.crf.predict_log_odds(features, thread_indices),
            self.maxent.predict_log_odds(features),
        ]
        decision_values: Floats = np.column_stack(columns) - self.thresholds
        return decision_values


def build_combiner_inputs(
    estimates: PoolEstimates, decision_values: Floats, vote_weights: Floats
) -> Floats:
    """Return the `decision_values`, their reliability indicators and the extra features."""
    outputs = {
        name: ClassifierOutput(values, {"distance below maximum": values.max() - values})
        for name, values in zip(CLASSIFIER_NAMES, decision_values.T, strict=True)
    }
    inputs = build_striving_inputs(outputs, CLASSIFIER_NAMES[vote_weights.argmax()])
    return np.column_stack([inputs.values, *estimates.extra_features.values()])


@dataclass(frozen=True)
class SentenceEnsembles:
    committee: PolynomialSvms  # the paper's Cross-Validation Committee (CVC)
    vote_weights: Floats  # from 1 to 5, for each of CLASSIFIER_NAMES
    combiner: Combiner
    classifiers: SentenceClassifiers = serialize_as("rankers")

    def score_homogeneous(self, estimates: PoolEstimates) -> Floats:
        features = self.classifiers.scaler.transform(estimates.features)
        return sigmoid(compute_weighted_average(self.committee.compute_decision_values(features)))

    def score_heterogeneous(self, estimates: PoolEstimates) -> Floats:
        decision_values = self.classifiers.compute_decision_values(estimates)
        return compute_weighted_vote(decision_values, self.vote_weights)

    def score_with_combiner(self, estimates: PoolEstimates) -> Floats:
        """Score sentences with the STRIVE-style combiner, which is not part of the paper."""
        decision_values = self.classifiers.compute_decision_values(estimates)
        inputs = build_combiner_inputs(estimates, decision_values, self.vote_weights)
        return self.combiner.predict_probability(inputs)
