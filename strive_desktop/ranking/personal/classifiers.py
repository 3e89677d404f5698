"""The personal base classifiers, as a stagewise additive model on top of the starter.

Each classifier's output is a correction to the log-odds that result from those before it.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from strive_desktop.ranking.combiner import Floats, sigmoid
from strive_desktop.ranking.ensemble import ClassifierOutput, ClassifierOutputs, RowIndices
from strive_desktop.ranking.personal.batch import BoolArray, RecordBatch
from strive_desktop.ranking.personal.group_bias import GroupBiasClassifier
from strive_desktop.ranking.personal.near_duplicates import NearDuplicateClassifier
from strive_desktop.ranking.personal.residual_classifier import ResidualClassifier
from strive_desktop.ranking.personal.training_set import PersonalTrainingSet
from strive_desktop.ranking.serialization import serialize_as

_MAX_NEIGHBOUR_MESSAGES = 1000
_MAX_NEIGHBOUR_SENTENCES = 400
# Above 1, because the starter's other classifiers also counted the corrected sentence.
_SENTENCE_CORRECTION_WEIGHT = 1.3


class PersonalOutputs(NamedTuple):
    outputs: ClassifierOutputs
    sentence_log_odds: Floats


@dataclass(frozen=True, eq=False)
class PersonalClassifiers:
    group_bias: GroupBiasClassifier = serialize_as("kinds")
    residual: ResidualClassifier = serialize_as("words")
    sentence_neighbours: NearDuplicateClassifier = serialize_as("sentences")
    message_neighbours: NearDuplicateClassifier = serialize_as("wording")

    @classmethod
    def fit(cls, training_set: PersonalTrainingSet, rows: RowIndices) -> Self:
        statistics, batch = training_set.compute_statistics(rows), training_set.batch
        group_bias = GroupBiasClassifier.fit(statistics)
        residual = ResidualClassifier.fit(
            statistics, _sum_log_odds(batch, group_bias.predict(batch))
        )

        indices, labels = training_set.sentence_indices, training_set.sentence_labels
        errors = np.abs(labels - sigmoid(batch.starter_sentence_log_odds[indices]))
        sentence_mask = training_set.build_mask(rows)[batch.sentence_rows[indices]]
        selected = _select_hard_examples(errors, sentence_mask, _MAX_NEIGHBOUR_SENTENCES)
        sentence_neighbours = NearDuplicateClassifier(
            training_set.sentence_sketches[selected], labels[selected]
        )

        selected = _select_hard_examples(
            statistics.starter_errors, statistics.training_mask, _MAX_NEIGHBOUR_MESSAGES
        )
        message_neighbours = NearDuplicateClassifier(
            batch.message_sketches[selected], statistics.labels[selected]
        )
        return cls(group_bias, residual, sentence_neighbours, message_neighbours)

    def predict(self, batch: RecordBatch) -> PersonalOutputs:
        outputs = self.group_bias.predict(batch)
        outputs["words"] = self.residual.predict(batch)

        original = corrected = batch.starter_sentence_log_odds
        if len(self.sentence_neighbours.labels):
            sketches = batch.compute_sentence_sketches(np.arange(len(original)))
            corrected = original + self.sentence_neighbours.predict(sketches, original).log_odds
        change = _max_pool_sentences(batch, corrected) - _max_pool_sentences(batch, original)
        outputs["sentences"] = ClassifierOutput(_SENTENCE_CORRECTION_WEIGHT * change, {})

        # This stage is last, so that a message's own label overrides every other correction.
        outputs["wording"] = self.message_neighbours.predict(
            batch.message_sketches, _sum_log_odds(batch, outputs)
        )
        return PersonalOutputs(outputs, corrected)


def _sum_log_odds(batch: RecordBatch, outputs: ClassifierOutputs) -> Floats:
    """Return the starter's log-odds plus the corrections in `outputs`."""
    return sum((output.log_odds for output in outputs.values()), batch.starter_log_odds)


def _select_hard_examples(errors: Floats, mask: BoolArray, max_count: int) -> RowIndices:
    """Return the `max_count` indices in `mask` with the largest `errors`, in ascending order."""
    indices = np.flatnonzero(mask)
    return np.sort(indices[np.argsort(-errors[indices], kind="stable")[:max_count]])


def _max_pool_sentences(batch: RecordBatch, sentence_log_odds: Floats) -> Floats:
    """Return each message's maximum of `sentence_log_odds`, or 0 if it has no sentence."""
    maxima = np.zeros(len(batch))
    starts = batch.sentence_offsets[:-1]
    has_sentences = np.diff(batch.sentence_offsets) > 0
    maxima[has_sentences] = np.maximum.reduceat(sentence_log_odds, starts[has_sentences])
    return maxima
