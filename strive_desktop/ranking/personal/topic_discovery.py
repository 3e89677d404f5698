"""Finds the topics on which the user's labels contradict the starter.

This is subgroup discovery by sequential covering. Each topic starts from a seed set of labelled
messages and is refined by alternating between fitting a Rocchio-style scorer to its members and
reselecting the members. The labels that an accepted topic covers are then removed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.ensemble import RowIndices
from strive_desktop.ranking.personal.batch import BoolArray
from strive_desktop.ranking.personal.label_statistics import LabelStatistics
from strive_desktop.ranking.personal.topics import MAX_KEYWORDS, Topic, compute_length_factors

_MIN_CORRECTIONS = 3  # labels that contradict the starter
_MIN_MEAN_ERROR = 0.3  # below this, the starter already classifies the topic well
_MAX_SEARCH_ROUNDS = 24  # each round yields at most one topic
_MAX_CONSECUTIVE_FAILURES = 3
_MAX_REFINEMENT_STEPS = 3

# The prior log-odds against a topic are _PRIOR_PENALTY - _RARITY_PENALTY * log(prevalence). The
# second term corrects for multiple comparisons: there are more narrow topics than broad ones.
_PRIOR_PENALTY = 4.0
_RARITY_PENALTY = 0.7
_MIN_POSTERIOR_LOG_ODDS = -2.0
_COHESION_THRESHOLD = 0.15  # messages that are similar by chance have about a third of this
_MAX_CROSS_COHESION_RATIO = 0.4  # between unrelated clusters, relative to the cohesion within one

# Scores are scaled so that a typical member scores 1.
_MIN_MEMBER_SCORE = 0.3
_UNLABELLED_SCORE_RATIO = 0.8  # unlabelled members may score this fraction of the lowest labelled
_SCORE_STD_MARGIN = 0.1  # added to the standard deviation, which is estimated from few members
_FALSE_POSITIVE_COST = 0.25  # a false negative costs 1


class _TopicHyperparameters(NamedTuple):
    frequency_exponent: float  # applied to a keyword's excess frequency among the members
    length_exponent: float
    centroid_weight: float  # the fraction of a typical member's score that is not from keywords
    incoherence_penalty: float  # in log-odds, for members with zero cohesion


_HYPERPARAMETER_GRID = (
    _TopicHyperparameters(1.25, 0.8, 0.5, 15.0),  # many loosely related words
    _TopicHyperparameters(8.0, 0.0, 0.0, 2.0),  # one word that every member contains
)


class DiscoveredTopic(NamedTuple):
    topic: Topic
    member_mask: BoolArray
    posterior_log_odds: float  # that the starter is biased on the topic


def discover_topics(statistics: LabelStatistics) -> Iterator[DiscoveredTopic]:
    """Yield topics, each fitted to the labels that the earlier topics do not cover."""
    search, seed_pool, failure_count = _TopicSearch(statistics), statistics.training_mask.copy(), 0
    for _ in range(_MAX_SEARCH_ROUNDS):
        if failure_count == _MAX_CONSECUTIVE_FAILURES:
            return
        if not (seeds := search.select_seeds(seed_pool)):
            return
        results = (
            search.refine_seed(seed, hyperparameters)
            for seed in seeds
            for hyperparameters in _HYPERPARAMETER_GRID
        )
        best = max(
            filter(None, results), key=lambda result: result.posterior_log_odds, default=None
        )
        if best and best.posterior_log_odds > _MIN_POSTERIOR_LOG_ODDS:
            yield best
            search = _TopicSearch(search.statistics.exclude_rows(best.member_mask))
            failure_count = 0
            seed_pool &= ~best.member_mask
        else:
            failure_count += 1
            seed_pool &= ~seeds[0]


class _TopicSearch:
    """The search for one topic. Arrays about words are aligned with `word_ids`."""

    def __init__(self, statistics: LabelStatistics) -> None:
        self.statistics = statistics
        self.batch, self.background = statistics.batch, statistics.background
        background, background_weights = self.background, statistics.background_weights

        self.word_ids = self.batch.distinct_word_ids
        self.word_salience = self.batch.word_salience[self.word_ids]
        frequencies = np.zeros(len(self.batch.word_salience))
        frequencies[background.distinct_word_ids] = background.compute_document_frequencies(
            background_weights
        )
        # With a small background, a word's prevalence falls back to what the starter observed.
        prior_prevalence = 0.02 + 0.9 * (1 - self.word_salience) ** 2
        self.word_prevalence = statistics.estimate_prevalence(
            frequencies[self.word_ids], prior_prevalence
        )
        self.word_idf = -np.log(self.word_prevalence) * np.sqrt(self.word_salience)

        residuals = statistics.labels - sigmoid(statistics.null_log_odds)
        self.residuals = residuals * statistics.training_mask
        mean_vector = background_weights @ background.topic_vectors / (len(background) + 1)
        self.background_mean = mean_vector.astype(np.float32)
        self.centred_vectors = self.batch.topic_vectors - self.background_mean

    def select_seeds(self, seed_pool: BoolArray) -> list[BoolArray]:
        """Return up to three distinct subsets of `seed_pool`, all of one class.

        They are the messages that contain the most discriminative word, those that contain the best
        word that is more frequent, and all the corrections.
        """
        statistics, sum_by_word = self.statistics, self.batch.compute_document_frequencies
        best_score, seeds = 0.0, []
        residual_sums, pool_counts = sum_by_word(self.residuals * seed_pool), sum_by_word(seed_pool)
        for label, sign in ((False, -1), (True, 1)):
            class_mask = seed_pool & (statistics.labels == label)
            if statistics.starter_errors[class_mask].sum() < 1:
                continue
            counts = sum_by_word(class_mask)
            error_sums = sum_by_word(statistics.starter_errors * class_mask)
            mean_errors = error_sums / np.maximum(counts, 1)
            residual_gains = np.maximum(sign * residual_sums, 0) ** 2 / (pool_counts / 2 + 1)
            enrichment = statistics.compute_enrichment(counts, self.word_prevalence)
            word_scores = (enrichment + residual_gains) * self.word_salience**0.5
            word_scores *= (counts >= _MIN_CORRECTIONS) * np.minimum(mean_errors, 0.5)
            if word_scores.max() > best_score:
                best_score = float(word_scores.max())
                best_index = word_scores.argmax()
                frequent_index = np.argmax(word_scores * (counts > counts[best_index]))
                seed_word_ids = self.word_ids[[best_index, frequent_index]]
                word_masks = self.batch.build_term_matrix(seed_word_ids).T > 0
                seeds = [*(class_mask & word_masks), class_mask & (statistics.starter_errors > 0.5)]
        distinct_seeds = {seed.tobytes(): seed for seed in seeds if seed.sum() >= _MIN_CORRECTIONS}
        return list(distinct_seeds.values())

    def refine_seed(
        self, seed: BoolArray, hyperparameters: _TopicHyperparameters
    ) -> DiscoveredTopic | None:
        """Alternately fit the topic and reselect its members while the posterior improves."""
        best, member_mask = None, seed
        for _ in range(_MAX_REFINEMENT_STEPS):
            if hyperparameters.centroid_weight:
                member_mask = self._select_tightest_cluster(member_mask)
            result = self._reselect_members(member_mask, hyperparameters)
            if not result or (best and result.posterior_log_odds <= best.posterior_log_odds):
                break
            best = result
            if (result.member_mask == member_mask).all():
                break
            member_mask = result.member_mask
        return best

    def _select_tightest_cluster(self, member_mask: BoolArray) -> BoolArray:
        """Return the most cohesive cluster if `member_mask` mixes unrelated topics.

        Members are bisected along their first principal component while the halves are unrelated.
        """
        rows = np.flatnonzero(member_mask)
        while len(rows) > 2 * _MIN_CORRECTIONS:
            vectors = self.centred_vectors[rows]
            deviations = vectors - vectors.mean(axis=0)
            principal_component = np.linalg.eigh(deviations.T @ deviations)[1][:, -1]
            is_positive = deviations @ principal_component > 0
            if min(is_positive.sum(), (~is_positive).sum()) <= _MIN_CORRECTIONS:
                break
            loose_rows, tight_rows = sorted(
                (rows[is_positive], rows[~is_positive]), key=self._compute_cohesion
            )
            loose_mean = self.centred_vectors[loose_rows].mean(axis=0)
            cross_cohesion = loose_mean @ self.centred_vectors[tight_rows].mean(axis=0)
            cohesion = self._compute_cohesion(tight_rows)
            if (
                cohesion < _COHESION_THRESHOLD
                or cross_cohesion > _MAX_CROSS_COHESION_RATIO * cohesion
            ):
                break
            rows = tight_rows
        return np.bincount(rows, minlength=len(member_mask)) > 0

    def _fit_topic(
        self, member_mask: BoolArray, hyperparameters: _TopicHyperparameters
    ) -> tuple[Topic, Floats]:
        """Return a topic on which members score about 1, and each row's leave-one-out score."""
        member_count = member_mask.sum()
        frequencies = self.batch.compute_document_frequencies(member_mask)

        def compute_word_weights(indices: RowIndices, held_out_count: int) -> Floats:
            rates = (frequencies[indices] - held_out_count) / (member_count - held_out_count)
            excess = np.maximum(rates - self.word_prevalence[indices], 0)
            weights: Floats = excess**hyperparameters.frequency_exponent * self.word_idf[indices]
            return weights

        word_indices = np.flatnonzero(frequencies)
        order = np.argsort(-compute_word_weights(word_indices, 0), kind="stable")
        keyword_indices = word_indices[order[:MAX_KEYWORDS]]
        keyword_ids = self.word_ids[keyword_indices]
        keyword_weights = compute_word_weights(keyword_indices, 0)
        term_matrix = self.batch.build_term_matrix(keyword_ids)
        leave_one_out_scores: Floats = term_matrix @ compute_word_weights(keyword_indices, 1)
        non_member_scores: Floats = term_matrix @ keyword_weights
        keyword_scores = np.where(member_mask, leave_one_out_scores, non_member_scores)
        keyword_scores *= compute_length_factors(self.batch, hyperparameters.length_exponent)

        vectors = self.centred_vectors
        vector_sum = vectors[member_mask].sum(axis=0)
        self_similarities = member_mask * np.einsum("ij,ij->i", vectors, vectors)
        centroid_scores = (vectors @ vector_sum - self_similarities) / (member_count - member_mask)

        centroid_weight = hyperparameters.centroid_weight
        keyword_scale = (1 - centroid_weight) / max(keyword_scores[member_mask].mean(), 0.1)
        # With little background, the mean of all mail would be mistaken for the topic's centroid.
        confidence = len(self.background) / (len(self.background) + 20)
        centroid_scale = (
            centroid_weight * confidence / max(centroid_scores[member_mask].mean(), 0.2)
        )
        topic = Topic(
            keyword_ids,
            keyword_weights * keyword_scale,
            hyperparameters.length_exponent,
            vector_sum / member_count * centroid_scale,
        )
        return topic, keyword_scores * keyword_scale + centroid_scores * centroid_scale

    def _reselect_members(
        self, member_mask: BoolArray, hyperparameters: _TopicHyperparameters
    ) -> DiscoveredTopic | None:
        """Fit a topic to `member_mask`, then cut its ranking where the posterior is highest."""
        statistics = self.statistics
        topic, scores = self._fit_topic(member_mask, hyperparameters)
        ranked_rows = np.flatnonzero(statistics.training_mask & (scores > _MIN_MEMBER_SCORE))
        ranked_rows = ranked_rows[np.argsort(-scores[ranked_rows], kind="stable")]
        if len(ranked_rows) < _MIN_CORRECTIONS:
            return None

        # `scores` come from centred vectors, whereas `Topic.compute_scores` does not centre.
        score_offset = float(topic.centroid @ self.background_mean)
        background_scores = topic.compute_scores(self.background) - score_offset
        background_rows = np.flatnonzero(
            background_scores > _MIN_MEMBER_SCORE * _UNLABELLED_SCORE_RATIO
        )
        background_rows = background_rows[np.argsort(-background_scores[background_rows])]
        background_scores = background_scores[background_rows]

        # Element i of these arrays describes the topic that consists of the top i + 1 rows.
        background_counts = np.searchsorted(
            -background_scores, -scores[ranked_rows] * _UNLABELLED_SCORE_RATIO
        )
        cumulative_weights = np.append(0, statistics.background_weights[background_rows].cumsum())
        prevalence = statistics.estimate_prevalence(cumulative_weights[background_counts])
        posterior_log_odds = statistics.compute_log_bayes_factor(
            np.arange(1.0, len(ranked_rows) + 1),
            statistics.shift_log_ratios[ranked_rows].cumsum(axis=0),
            prevalence,
        )
        posterior_log_odds -= _PRIOR_PENALTY - _RARITY_PENALTY * np.log(prevalence)

        rows = ranked_rows[: posterior_log_odds.argmax() + 1]
        rows = rows[statistics.labels[rows] == statistics.labels[member_mask][0]]
        errors = statistics.starter_errors[rows]
        if (errors > 0.5).sum() < _MIN_CORRECTIONS or errors.mean() < _MIN_MEAN_ERROR:
            return None
        threshold, saturation = _select_thresholds(scores[rows], background_scores)
        cohesion_log_odds = np.interp(
            self._compute_cohesion(rows) / _COHESION_THRESHOLD,
            [0, 1, 2],
            [-hyperparameters.incoherence_penalty, 0, _PRIOR_PENALTY],
        )
        return DiscoveredTopic(
            topic._replace(
                threshold=threshold + score_offset, saturation=saturation + score_offset
            ),
            np.bincount(rows, minlength=len(self.batch)) > 0,
            posterior_log_odds.max() + cohesion_log_odds,
        )

    def _compute_cohesion(self, rows: RowIndices) -> float:
        """Return the mean pairwise dot product of the centred topic vectors of `rows`."""
        vectors = self.centred_vectors[rows]
        pairwise_sum = np.square(vectors.sum(axis=0)).sum() - np.square(vectors).sum()
        return float(pairwise_sum / (len(rows) * (len(rows) - 1)))


def _select_thresholds(member_scores: Floats, background_scores: Floats) -> tuple[float, float]:
    """Return a topic's `threshold` and `saturation`.

    The threshold maximises the recall estimated from `member_scores`, minus a cost for each of
    `background_scores` above it, relative to the topic's estimated size.
    """
    mean, std = member_scores.mean(), member_scores.std()
    thresholds = np.linspace(_MIN_MEMBER_SCORE * mean, mean, 30, endpoint=False)
    # Scores are skewed like counts, and their square roots are approximately logistic.
    recall = sigmoid((mean - np.sqrt(mean * thresholds)) / (0.3 * (std + _SCORE_STD_MARGIN)))
    estimated_size = 2 * (background_scores > np.median(member_scores)).sum() + len(member_scores)
    accepted_counts = (background_scores > thresholds[:, None]).sum(axis=1)
    utility = recall - _FALSE_POSITIVE_COST * accepted_counts / estimated_size
    threshold = thresholds[np.argmax(utility)]
    saturation = max(mean + std / 2 - _SCORE_STD_MARGIN, threshold + _SCORE_STD_MARGIN)
    return float(threshold), float(saturation)
