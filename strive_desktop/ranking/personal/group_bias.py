"""The "sender", "list", "domain" and "topic" classifiers: a Bayesian intercept for each group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.ensemble import ClassifierOutput, RowIndices
from strive_desktop.ranking.personal.batch import HEADER_FIELDS, RecordBatch
from strive_desktop.ranking.personal.label_statistics import (
    SHIFT_PRIOR,
    SHIFTS,
    LabelStatistics,
    compute_shift_log_ratios,
)
from strive_desktop.ranking.personal.topic_discovery import discover_topics
from strive_desktop.ranking.personal.topics import MAX_KEYWORDS, Topic
from strive_desktop.ranking.serialization import serialize_as

_GROUP_TYPES = (*HEADER_FIELDS, "topic")
_TOPIC_GROUP_TYPE = _GROUP_TYPES.index("topic")

_HEADER_PRIOR_PENALTIES = (5.0, 4.0, 7.0)  # the log-odds against a bias, for each of HEADER_FIELDS
_BULK_PRIOR_BONUS = 2.5  # bulk and automatic mail is more homogeneous than a person's
_MAX_GROUPS = 400
_MIN_BIAS_PROBABILITY = 0.08
_MAX_BIAS_PROBABILITY = 0.98  # below 1, so that the starter still ranks the messages of a group


class _CandidateGroup(NamedTuple):
    posterior_log_odds: float  # that the starter is biased on the group
    group_type: int  # an index into _GROUP_TYPES
    group_id: int  # a header hash, or the index of a topic


@dataclass(frozen=True, eq=False)
class GroupBiasClassifier:
    """A posterior over the log-odds shift of each group on which the starter is biased.

    Groups are fitted and applied stagewise, in descending order of evidence: each one corrects the
    log-odds that result from those before it.
    """

    # One row per group.
    group_types: RowIndices = serialize_as("traits")
    group_ids: RowIndices = serialize_as("names")
    shift_posteriors: Floats = serialize_as("beliefs")  # one column for each of SHIFTS
    # One row per topic, in the order of the fields of `Topic`.
    topic_keyword_ids: RowIndices = serialize_as("words")
    topic_keyword_weights: Floats = serialize_as("weights")
    topic_length_exponents: Floats = serialize_as("dilutions")
    topic_centroids: Floats = serialize_as("directions")
    topic_thresholds: Floats = serialize_as("edges")
    topic_saturations: Floats = serialize_as("cores")

    @classmethod
    def fit(cls, statistics: LabelStatistics) -> Self:
        discovered = list(discover_topics(statistics))
        topics = [result.topic for result in discovered]
        candidates = [
            _CandidateGroup(result.posterior_log_odds, _TOPIC_GROUP_TYPE, index)
            for index, result in enumerate(discovered)
        ]
        candidates += _find_header_groups(statistics)
        candidates.sort(reverse=True)

        log_odds = statistics.batch.starter_log_odds.copy()
        groups, posteriors = [], []
        for posterior_log_odds, group_type, group_id in candidates[:_MAX_GROUPS]:
            membership = _compute_membership(statistics.batch, group_type, group_id, topics)
            if group_type == _TOPIC_GROUP_TYPE:
                membership = np.maximum(membership, discovered[group_id].member_mask)
            rows = np.flatnonzero(membership)
            weights = (membership * statistics.training_mask)[rows]
            log_ratios = weights @ compute_shift_log_ratios(log_odds[rows], statistics.labels[rows])
            posterior = _compute_shift_posterior(log_ratios) * sigmoid(posterior_log_odds)
            if posterior.sum() > _MIN_BIAS_PROBABILITY:
                log_odds[rows] = _marginalize_shifts(
                    log_odds[rows], membership[rows, None] * posterior
                )
                groups.append((group_type, group_id))
                posteriors.append(posterior)

        group_types, group_ids = np.array(groups, np.intp).reshape(-1, 2).T
        return cls(
            group_types,
            group_ids,
            np.array(posteriors),
            np.array([_pad_keywords(topic.keyword_ids) for topic in topics]),
            np.array([_pad_keywords(topic.keyword_weights) for topic in topics]),
            np.array([topic.length_exponent for topic in topics]),
            np.array([topic.centroid for topic in topics]),
            np.array([topic.threshold for topic in topics]),
            np.array([topic.saturation for topic in topics]),
        )

    @property
    def topics(self) -> list[Topic]:
        return list(
            map(
                Topic,
                self.topic_keyword_ids,
                self.topic_keyword_weights,
                self.topic_length_exponents,
                self.topic_centroids,
                self.topic_thresholds,
                self.topic_saturations,
                strict=True,
            )
        )

    def predict(self, batch: RecordBatch) -> dict[str, ClassifierOutput]:
        """Return, by group type, what its groups add to the starter's log-odds.

        The "support" indicator is the probability of a positive shift minus that of a negative one.
        """
        log_odds, topics = batch.starter_log_odds.copy(), self.topics
        corrections, support = np.zeros((2, len(_GROUP_TYPES), len(batch)))
        is_topic = self.group_types == _TOPIC_GROUP_TYPE
        may_match = is_topic | np.isin(self.group_ids, batch.header_hashes)
        for group_type, group_id, posterior in zip(
            self.group_types[may_match],
            self.group_ids[may_match],
            self.shift_posteriors[may_match],
            strict=True,
        ):
            membership = _compute_membership(batch, group_type, group_id, topics)
            rows = np.flatnonzero(membership)
            row_posteriors = membership[rows, None] * posterior
            correction = _marginalize_shifts(log_odds[rows], row_posteriors) - log_odds[rows]
            log_odds[rows] += correction
            corrections[group_type, rows] += correction
            support[group_type, rows] += row_posteriors @ np.sign(SHIFTS)
        return {
            name: ClassifierOutput(corrections[group_type], {"support": support[group_type]})
            for group_type, name in enumerate(_GROUP_TYPES)
        }


def _find_header_groups(statistics: LabelStatistics) -> Iterator[_CandidateGroup]:
    """Yield the senders, lists and domains on which the starter may be biased."""
    batch, training_mask = statistics.batch, statistics.training_mask
    row_statistics = np.column_stack(
        [
            np.ones(len(batch)),
            statistics.starter_errors,
            batch.is_bulk_or_automatic,
            statistics.shift_log_ratios,
        ]
    )[training_mask]
    for group_type, prior_penalty in enumerate(_HEADER_PRIOR_PENALTIES):
        hashes = np.append(
            batch.header_hashes[training_mask, group_type],
            statistics.background.header_hashes[:, group_type],
        )
        group_ids, group_indices = np.unique(hashes, return_inverse=True)
        labelled_indices, background_indices = np.split(group_indices, [statistics.label_count])
        sums = np.zeros((len(group_ids), row_statistics.shape[1]))
        np.add.at(sums, labelled_indices, row_statistics)
        label_counts, error_sums, bulk_counts = sums.T[:3]
        prevalence = statistics.estimate_prevalence(
            np.bincount(background_indices, statistics.background_weights, len(group_ids))
        )
        log_odds = statistics.compute_log_bayes_factor(label_counts, sums[:, 3:], prevalence)
        log_odds -= prior_penalty
        log_odds += _BULK_PRIOR_BONUS * bulk_counts / np.maximum(label_counts, 1)
        bias_probabilities = sigmoid(log_odds) * np.minimum(error_sums, 1)
        is_candidate = (group_ids != 0) & (bias_probabilities > _MIN_BIAS_PROBABILITY)
        for index in np.flatnonzero(is_candidate):
            yield _CandidateGroup(log_odds[index], group_type, int(group_ids[index]))


def _compute_membership(
    batch: RecordBatch, group_type: int, group_id: int, topics: list[Topic]
) -> Floats:
    if group_type == _TOPIC_GROUP_TYPE:
        return topics[group_id].compute_membership(batch)
    membership: Floats = (batch.header_hashes[:, group_type] == group_id).astype(np.float64)
    return membership


def _compute_shift_posterior(log_likelihoods: Floats) -> Floats:
    """Return the probability of each of `SHIFTS`, omitting the remainder that belongs to no shift.

    A shift that fits the labels no better than no shift gets probability 0.
    """
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max())
    null_likelihood = likelihoods[SHIFTS == 0]
    weights = SHIFT_PRIOR * np.maximum(likelihoods - null_likelihood, 0)
    posterior: Floats = _MAX_BIAS_PROBABILITY * weights / (weights.sum() + null_likelihood)
    return posterior


def _marginalize_shifts(log_odds: Floats, posteriors: Floats) -> Floats:
    """Return the posterior predictive log-odds: probabilities averaged over `SHIFTS`."""
    posteriors = posteriors + np.outer(1 - posteriors.sum(axis=1), SHIFTS == 0)
    shifted = log_odds[:, None] + SHIFTS
    positive, negative = ((posteriors * sigmoid(sign * shifted)).sum(axis=1) for sign in (1, -1))
    predictive: Floats = np.log(positive / negative)
    return predictive


def _pad_keywords[Scalar: np.generic](values: NDArray[Scalar]) -> NDArray[Scalar]:
    return np.pad(values, (0, MAX_KEYWORDS - len(values)))
