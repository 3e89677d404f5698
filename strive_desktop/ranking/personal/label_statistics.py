"""Statistical tests of whether the starter is biased on a group of messages.

A group's bias is modelled as one additive shift of its log-odds, with a discrete prior. The tests
compare the labelled messages with a background sample of unlabelled ones.
"""

from functools import cached_property

import numpy as np

from strive_desktop.ranking.combiner import Combiner, Floats, sigmoid
from strive_desktop.ranking.personal.batch import BoolArray, RecordBatch

# The support of the shift, in log-odds. The extremes mean "never an action" and "always".
SHIFTS = np.array([-30, -5, -2.5, -1.2, 0, 1.2, 2.5, 5, 30])
SHIFT_PRIOR = np.array([0.15, 0.03, 0.04, 0.08, 0.4, 0.08, 0.04, 0.03, 0.15])

_LABEL_NOISE_RATE = 0.05
# The expected number of labels in a group above which its enrichment is scaled down.
_OVERDISPERSION_LABEL_COUNT = 6.0
# Additive smoothing of the background sample: always `_BACKGROUND_PSEUDOCOUNT` messages, and more
# if that is needed to reach `_MIN_BACKGROUND_SIZE`.
_BACKGROUND_PSEUDOCOUNT = 5
_MIN_BACKGROUND_SIZE = 24
# The difference between the starter's mean scores for the two classes in a representative sample.
_REPRESENTATIVE_SCORE_GAP = 0.25
# The number of minority-class labels at which a sample gets half its weight.
_HALF_WEIGHT_MINORITY_COUNT = 10


def compute_shift_log_ratios(log_odds: Floats, labels: BoolArray) -> Floats:
    """Return the log-likelihood ratio of each of `SHIFTS` against no shift, one row per label."""
    margins = np.where(labels, 1, -1)[:, None] * (log_odds[:, None] + SHIFTS)
    log_likelihoods = np.log(_LABEL_NOISE_RATE + (1 - 2 * _LABEL_NOISE_RATE) * sigmoid(margins))
    return log_likelihoods - log_likelihoods[:, SHIFTS == 0]


def _compute_bernoulli_kl(rate: Floats, reference_rate: Floats) -> Floats:
    """Return the Kullback-Leibler divergence of `rate` from `reference_rate`, in nats."""
    positive_term: Floats = rate * np.log(rate / reference_rate)
    negative_term: Floats = (1 - rate) * np.log((1 - rate) / (1 - reference_rate))
    return positive_term + negative_term


class LabelStatistics:
    """Statistics of the `labels` of `batch`. Only the rows in `training_mask` contribute."""

    def __init__(
        self,
        batch: RecordBatch,
        labels: BoolArray,
        training_mask: BoolArray,
        background: RecordBatch,
    ) -> None:
        self.batch = batch
        self.labels = labels
        self.training_mask = training_mask
        self.background = background
        self.label_count = int(training_mask.sum())
        self.starter_errors: Floats = (
            np.abs(labels - sigmoid(batch.starter_log_odds)) * training_mask
        )
        self._smoothed_background_size = max(
            len(background) + _BACKGROUND_PSEUDOCOUNT, _MIN_BACKGROUND_SIZE
        )

    def exclude_rows(self, mask: BoolArray) -> LabelStatistics:
        """Return the statistics of the training rows that are not in `mask`."""
        return LabelStatistics(self.batch, self.labels, self.training_mask & ~mask, self.background)

    def calibrate_log_odds(self, log_odds: Floats) -> Floats:
        """Return `log_odds` after Platt scaling to the labels, regularised toward the identity.

        This is the null model, in which no group is biased. It absorbs selection bias: some users
        label only the starter's errors, and some only one class. That affects all their labels, so
        it is not evidence about any one group.
        """
        identity_calibrator = Combiner(np.zeros(1), np.ones(1), np.ones(1), 0.0)
        calibrator = identity_calibrator.refit(
            log_odds[:, None], self.labels, self.training_mask, shrinkage=10.0, bias_shrinkage=0.5
        )
        return calibrator.predict_log_odds(log_odds[:, None])

    @cached_property
    def representativeness(self) -> float:
        """How closely the labels resemble a random sample of the user's mail, from 0 to 1.

        In a random sample the starter separates the two classes. A model fitted to labels of one
        class, or to errors alone, would learn the selection bias as a property of the mail.
        """
        scores = sigmoid(self.batch.starter_log_odds[self.training_mask])
        labels = self.labels[self.training_mask]
        if not (minority_count := min(labels.sum(), (~labels).sum())):
            return 0.0
        score_gap = scores[labels].mean() - scores[~labels].mean()
        separation = np.clip(score_gap / _REPRESENTATIVE_SCORE_GAP, 0, 1)
        return float(separation * minority_count / (minority_count + _HALF_WEIGHT_MINORITY_COUNT))

    @cached_property
    def null_log_odds(self) -> Floats:
        return self.calibrate_log_odds(self.batch.starter_log_odds)

    @cached_property
    def shift_log_ratios(self) -> Floats:
        """The log-likelihood ratio of each shift against the null model, one row per message."""
        log_ratios = compute_shift_log_ratios(self.null_log_odds, self.labels)
        return log_ratios * self.training_mask[:, None]

    @cached_property
    def background_weights(self) -> Floats:
        """Importance weights that give the background the labelled mail's predicted-action rate."""
        predicted_classes = (self.background.starter_log_odds > 0).astype(int)
        labelled_counts = (
            np.bincount(self.batch.starter_log_odds[self.training_mask] > 0, minlength=2) + 1
        )
        background_counts = np.bincount(predicted_classes, minlength=2) + _BACKGROUND_PSEUDOCOUNT
        weights = (labelled_counts / background_counts)[predicted_classes]
        normalized: Floats = weights / weights.mean() if len(weights) else weights
        return normalized

    def estimate_prevalence(
        self, background_weight: Floats | float, prior_prevalence: Floats | float = 0.05
    ) -> Floats:
        """Return each group's fraction of the user's mail, smoothed toward `prior_prevalence`.

        `background_weight` is the sum of `background_weights` over the group's messages.
        """
        size = self._smoothed_background_size
        pseudocount = size - len(self.background)
        return np.asarray((background_weight + pseudocount * prior_prevalence) / size)

    def compute_enrichment(self, label_counts: Floats, prevalence: Floats) -> Floats:
        """Return the log-likelihood ratio that each group is over-represented among the labels.

        This is a one-sided, two-sample binomial test of `label_counts` against the background's
        `prevalence`. One label per group is left out, because it only identifies the group.
        """
        sample_size = max(self.label_count - 1, 1)
        background_size = self._smoothed_background_size
        rate = np.clip((label_counts - 1) / sample_size, prevalence, 1 - 1e-9)
        pooled_rate = (sample_size * rate + background_size * prevalence) / (
            sample_size + background_size
        )
        log_ratio = sample_size * _compute_bernoulli_kl(rate, pooled_rate)
        log_ratio += background_size * _compute_bernoulli_kl(prevalence, pooled_rate)
        # No user labels at random, so with many labels even a slight excess would be significant.
        dispersion = np.maximum(sample_size * prevalence / _OVERDISPERSION_LABEL_COUNT, 1)
        enrichment: Floats = log_ratio / dispersion
        return enrichment

    def compute_log_bayes_factor(
        self, label_counts: Floats, shift_log_ratios: Floats, prevalence: Floats
    ) -> Floats:
        """Return the log Bayes factor that each group is biased.

        It is the group's enrichment plus its likelihood ratio marginalised over the shift.
        `shift_log_ratios` has one row per group: the sum over the group's labels.
        """
        log_marginal: Floats = np.logaddexp.reduce(shift_log_ratios + np.log(SHIFT_PRIOR), axis=-1)
        return self.compute_enrichment(label_counts, prevalence) + log_marginal
