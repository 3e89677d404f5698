"""The active-learning query strategy: density-weighted, diversified uncertainty sampling."""

import numpy as np

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.personal.batch import HEADER_FIELDS, BoolArray, RecordBatch

_BASE_ERROR_RATE = 0.25  # the model may be wrong about this user, however confident it is
_DISAGREEMENT_WEIGHT = 0.1  # added in full where the starter's classifiers are evenly split
_CORRECTION_WEIGHT = 6.0  # in labels, for a correction that the model has not yet generalised
_MIN_TOPIC_COSINE = 0.4  # between messages on one topic
_SAME_HEADER_SIMILARITY = 0.8  # between messages from one sender or list


def select_queries(
    candidates: RecordBatch, log_odds: Floats, labelled: RecordBatch, labels: BoolArray, count: int
) -> list[int]:
    """Return up to `count` rows of `candidates` to label, the most informative first.

    `log_odds` are the current model's for `candidates`, and `labels` belong to `labelled`.

    A candidate's utility is its estimated error rate, weighted by that of similar candidates. The
    estimate rises with the model's uncertainty, with disagreement among the starter's classifiers
    (query by committee), and with conflicting labels on similar messages.
    """
    if not len(candidates):
        return []
    positive_rates = candidates.starter_votes.mean(axis=1)
    disagreement = _DISAGREEMENT_WEIGHT * 4 * positive_rates * (1 - positive_rates)
    uncertainty = _BASE_ERROR_RATE + sigmoid(-np.abs(log_odds)) + disagreement

    label_similarities = _compute_similarities(candidates, labelled)
    is_correction = labels != (labelled.starter_log_odds > 0)
    conflict_weights = (label_similarities * ((log_odds > 0)[:, None] != labels)) @ is_correction
    conflict_weights *= _CORRECTION_WEIGHT
    total_weights = 1 + label_similarities.sum(axis=1) + conflict_weights
    error_rates = (uncertainty + conflict_weights) / total_weights

    similarities = _compute_similarities(candidates, candidates)
    utility = error_rates * (1 + similarities @ error_rates)
    selected_rows = []
    for _ in range(min(count, len(candidates))):
        selected_rows.append(row := int(utility.argmax()))
        # One label makes similar candidates redundant, unless it tests an earlier correction.
        utility *= (1 - similarities[row] * (1 - conflict_weights[row] / total_weights[row])) ** 2
        utility[selected_rows] = -1
    return selected_rows


def _compute_similarities(batch: RecordBatch, other: RecordBatch) -> Floats:
    """Return, for each pair of messages, how likely they are to be in one group, from 0 to 1.

    `batch` gives the rows, and also the mean topic vector and the header frequencies.
    """
    mean_vector = batch.topic_vectors.mean(axis=0)
    left, right = (_normalize_rows(part.topic_vectors - mean_vector) for part in (batch, other))
    cosines = left @ right.T
    similarities: Floats = np.maximum(cosines - _MIN_TOPIC_COSINE, 0) / (1 - _MIN_TOPIC_COSINE)
    for column in map(HEADER_FIELDS.index, ("sender", "list")):
        hashes = batch.header_hashes[:, column]
        is_match = (hashes[:, None] == other.header_hashes[:, column]) & (hashes[:, None] != 0)
        _, group_indices, group_sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        # A header value that most messages share is uninformative.
        group_weights = _SAME_HEADER_SIMILARITY * (1 - group_sizes / len(batch)) ** 2
        row_weights = group_weights[group_indices].astype(np.float32)
        np.maximum(similarities, is_match * row_weights[:, None], out=similarities)
    return similarities


def _normalize_rows(vectors: Floats) -> Floats:
    """Scale `vectors` to unit length, without amplifying those that are nearly zero."""
    normalized: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3)
    return normalized
