"""The starter's ensemble plus the personal classifiers, under a combiner refitted to the user."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self
from zlib import crc32

import numpy as np

from strive_desktop.errors import StriveError
from strive_desktop.ranking.combiner import Combiner, Floats
from strive_desktop.ranking.document import Example, Prediction
from strive_desktop.ranking.ensemble import (
    ClassifierOutputs,
    CombinerInputs,
    Fold,
    RowIndices,
    build_history,
)
from strive_desktop.ranking.personal.batch import RecordBatch
from strive_desktop.ranking.personal.classifiers import PersonalClassifiers
from strive_desktop.ranking.personal.training_set import PersonalTrainingSet
from strive_desktop.ranking.serialization import from_arrays, to_arrays
from strive_desktop.ranking.starter import Starter

PERSONAL_INPUT_PREFIX = "your "

_FORMAT_VERSION = 1  # increment when a classifier changes, so that stored models are retrained
_CHECKSUM_BYTES = 4
_FOLD_COUNT = 3
# The refit is regularised with messages that carry the starter's probabilities as soft labels.
_MAX_PSEUDO_LABELS = 500
_TOTAL_PSEUDO_LABEL_WEIGHT = 200.0  # in user labels
_SHRINKAGE = 10.0


@dataclass(frozen=True, eq=False)
class PersonalModel:
    starter: Starter
    classifiers: PersonalClassifiers
    combiner: Combiner

    @classmethod
    def fit(
        cls, starter: Starter, examples: Sequence[Example], background: Sequence[bytes]
    ) -> Self:
        """Fit to `examples`.

        `background` holds the feature records of a sample of the user's mail, labelled or not.
        """
        training_set = PersonalTrainingSet(starter, examples, background)
        return cls.fit_subset(training_set, np.arange(len(examples)))

    @classmethod
    def fit_subset(cls, training_set: PersonalTrainingSet, rows: RowIndices) -> Self:
        """Fit to only these `rows` of `training_set`."""
        classifiers = PersonalClassifiers.fit(training_set, rows)
        outputs = classifiers.predict(training_set.batch).outputs
        prior = _extend_combiner(training_set.starter.combiner, outputs)
        return cls(training_set.starter, classifiers, _refit_combiner(prior, training_set, rows))

    def predict(self, records: Sequence[bytes]) -> list[Prediction]:
        if not records:
            return []
        batch = RecordBatch.from_bytes(self.starter, records)
        outputs, sentence_log_odds = self.classifiers.predict(batch)
        inputs = _concatenate_inputs(self.starter, batch.starter_inputs, outputs)
        bounds = pairwise(batch.sentence_offsets.tolist())
        return self.starter.build_predictions(
            self.combiner.predict_probability(inputs.values),
            [sentence_log_odds[start:stop] for start, stop in bounds],
        )

    def predict_log_odds(self, batch: RecordBatch) -> Floats:
        return self.combiner.predict_log_odds(self.compute_inputs(batch).values)

    def compute_inputs(self, batch: RecordBatch) -> CombinerInputs:
        outputs = self.classifiers.predict(batch).outputs
        return _concatenate_inputs(self.starter, batch.starter_inputs, outputs)

    def to_bytes(self) -> bytes:
        arrays = to_arrays(self.classifiers) | to_arrays(self.combiner, "combiner.")
        np.savez(buffer := io.BytesIO(), **arrays)
        archive = buffer.getvalue()
        return _compute_checksum(self.starter, archive) + archive

    @classmethod
    def from_bytes(cls, starter: Starter, data: bytes) -> Self:
        checksum, archive = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        if checksum != _compute_checksum(starter, archive):
            raise StriveError("The personal model is damaged or out of date. Train it again.")
        with np.load(io.BytesIO(archive), allow_pickle=False) as arrays:
            combiner = from_arrays(Combiner, arrays, "combiner.")
            return cls(starter, from_arrays(PersonalClassifiers, arrays), combiner)


def _compute_checksum(starter: Starter, archive: bytes) -> bytes:
    """Return a CRC of `archive` and of the format and starter versions that it depends on."""
    versions = f"{_FORMAT_VERSION} {starter.version}".encode()
    return crc32(archive, crc32(versions)).to_bytes(_CHECKSUM_BYTES)


def _concatenate_inputs(
    starter: Starter, starter_inputs: Floats, outputs: ClassifierOutputs
) -> CombinerInputs:
    """Return `starter_inputs`, then the log-odds of `outputs`, then their indicators."""
    columns = {name: output.log_odds for name, output in outputs.items()}
    for name, output in outputs.items():
        columns |= {
            f"{name}: {indicator}": values for indicator, values in output.indicators.items()
        }
    names = (*starter.input_names, *(PERSONAL_INPUT_PREFIX + name for name in columns))
    return CombinerInputs(names, np.column_stack([starter_inputs, *columns.values()]))


def _extend_combiner(combiner: Combiner, outputs: ClassifierOutputs) -> Combiner:
    """Return `combiner` with weight 1 for each of `outputs` and weight 0 for their indicators."""
    indicator_count = sum(len(output.indicators) for output in outputs.values())
    weights = np.repeat([1.0, 0.0], [len(outputs), indicator_count])
    return Combiner(
        np.append(combiner.mean, np.zeros_like(weights)),
        np.append(combiner.scale, np.ones_like(weights)),
        np.append(combiner.weights, weights),
        combiner.bias,
    )


def _refit_combiner(
    prior: Combiner, training_set: PersonalTrainingSet, rows: RowIndices
) -> Combiner:
    """Refit `prior` to the personal classifiers' out-of-fold outputs on `rows`.

    Both the weights and the predictions on ordinary mail are regularised toward those of `prior`.
    """
    batch = training_set.batch
    representativeness = training_set.compute_statistics(rows).representativeness
    if not representativeness:
        return prior

    def predict_fold(fold: Fold) -> ClassifierOutputs:
        outputs = PersonalClassifiers.fit(training_set, fold.training).predict(batch).outputs
        return {name: output.take(fold.held_out) for name, output in outputs.items()}

    outputs = build_history(training_set.split_folds(rows, _FOLD_COUNT), predict_fold)
    starter_inputs = batch.starter_inputs[rows]
    inputs = _concatenate_inputs(training_set.starter, starter_inputs, outputs).values

    pseudo_inputs = np.vstack([training_set.background.starter_inputs, starter_inputs])
    personal_column_count = inputs.shape[1] - starter_inputs.shape[1]
    pseudo_inputs = np.pad(pseudo_inputs[:_MAX_PSEUDO_LABELS], ((0, 0), (0, personal_column_count)))
    pseudo_weights = np.full(len(pseudo_inputs), _TOTAL_PSEUDO_LABEL_WEIGHT / len(pseudo_inputs))
    return prior.refit(
        np.vstack([inputs, pseudo_inputs]),
        np.append(training_set.labels[rows], prior.predict_probability(pseudo_inputs)),
        np.append(training_set.has_message_label[rows] * representativeness, pseudo_weights),
        _SHRINKAGE,
        _SHRINKAGE,
    )
