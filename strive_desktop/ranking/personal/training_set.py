"""The user's labelled examples and a background sample of unlabelled mail, as arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import Example
from strive_desktop.ranking.ensemble import Fold, RowIndices, split_by_thread
from strive_desktop.ranking.feature_record import FeatureRecord
from strive_desktop.ranking.personal.batch import BoolArray, RecordBatch
from strive_desktop.ranking.personal.label_statistics import LabelStatistics
from strive_desktop.ranking.starter import Starter


class PersonalTrainingSet:
    """Features and labels, computed once so that models can be fitted to any subset of rows."""

    def __init__(
        self, starter: Starter, examples: Sequence[Example], background: Sequence[bytes]
    ) -> None:
        self.starter = starter
        records = starter.extract_features([example.document for example in examples])
        self.batch = RecordBatch.from_bytes(starter, records)
        self.thread_ids = [example.thread for example in examples]
        self.labels: BoolArray = np.array([bool(example.is_action) for example in examples], bool)
        # False where only some of the message's sentences are labelled.
        self.has_message_label: BoolArray = np.array(
            [example.is_action is not None for example in examples], bool
        )

        sentences = [
            (offset + index, label)
            for offset, example in zip(self.batch.sentence_offsets[:-1], examples, strict=True)
            for index, label in sorted(example.sentence_labels.items())
        ]
        self.sentence_indices: RowIndices = np.array([index for index, _ in sentences], np.intp)
        self.sentence_labels: BoolArray = np.array([label for _, label in sentences], bool)

        labelled_keys = set(map(_get_content_key, self.batch.records))
        unlabelled_records = [
            record
            for record in map(FeatureRecord.from_bytes, background)
            if _get_content_key(record) not in labelled_keys
        ]
        self.background = RecordBatch(starter, unlabelled_records)

    @cached_property
    def sentence_sketches(self) -> Floats:
        return self.batch.compute_sentence_sketches(self.sentence_indices)

    def build_mask(self, rows: RowIndices) -> BoolArray:
        return np.bincount(rows, minlength=len(self.batch)) > 0

    def compute_statistics(self, rows: RowIndices) -> LabelStatistics:
        training_mask = self.build_mask(rows) & self.has_message_label
        return LabelStatistics(self.batch, self.labels, training_mask, self.background)

    def split_folds(self, rows: RowIndices, fold_count: int) -> list[Fold]:
        """Split `rows` into up to `fold_count` stratified folds, grouped by thread."""
        folds = split_by_thread(
            [self.thread_ids[row] for row in rows], self.labels[rows], fold_count
        )
        return [
            Fold(rows[train_indices], rows[test_indices]) for train_indices, test_indices in folds
        ]


def _get_content_key(record: FeatureRecord) -> tuple[int, bytes]:
    return record.sender_hash, record.token_ids.tobytes()
