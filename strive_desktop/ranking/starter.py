"""The starter: the pretrained ranker that ships with Strive."""

import io
import zlib
from collections.abc import Iterator, Sequence
from itertools import batched, pairwise
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from strive_desktop.bundled import STARTER_MODEL, compute_model_version
from strive_desktop.errors import StriveError
from strive_desktop.ranking.combiner import Combiner, Floats
from strive_desktop.ranking.document import Document, Prediction
from strive_desktop.ranking.feature_record import FeatureRecord, hash_identity
from strive_desktop.ranking.geometry import normalize_rows
from strive_desktop.ranking.serialization import from_arrays
from strive_desktop.ranking.starter_classifiers import LineBatch, NamedArrays, StarterClassifiers
from strive_desktop.ranking.tokens import END_ID

_DOCUMENTS_PER_BATCH = 128


class Starter:
    def __init__(self, arrays: NamedArrays, version: str) -> None:
        self.version = version
        self.classifiers = StarterClassifiers(arrays)
        self.input_names: tuple[str, ...] = tuple(arrays["input_names"].tolist())
        self.combiner = from_arrays(Combiner, arrays, "combiner.")
        self.highlighter = from_arrays(Combiner, arrays, "highlighter.")
        self.word_topics = arrays["topics"]  # a vector per token id, for known words only

    @classmethod
    def load(cls, path: Path = STARTER_MODEL) -> Self:
        try:
            data = path.read_bytes()
            with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
                return cls(arrays, compute_model_version(data))
        except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error) as error:
            raise StriveError(
                f"The starter model {path} is missing or damaged. Install Strive again."
            ) from error

    def extract_features(self, documents: Sequence[Document]) -> list[bytes]:
        """Return a serialised `FeatureRecord` for each of `documents`, valid for this `version`."""
        return [
            record.to_bytes()
            for batch in batched(documents, _DOCUMENTS_PER_BATCH, strict=False)
            for record in self._build_records(batch)
        ]

    def predict(self, serialized_records: Sequence[bytes]) -> list[Prediction]:
        if not serialized_records:
            return []
        records = [FeatureRecord.from_bytes(data) for data in serialized_records]
        scores = self.combiner.predict_probability(np.array([record.inputs for record in records]))
        return self.build_predictions(scores, [record.sentence_log_odds for record in records])

    def build_predictions(
        self, scores: Floats, sentence_log_odds: Sequence[Floats]
    ) -> list[Prediction]:
        """Add sentence scores to `scores`: P(sentence) = P(document) · P(sentence | document)."""
        sentence_counts = [len(log_odds) for log_odds in sentence_log_odds]
        conditional = self.highlighter.predict_probability(
            build_highlighter_inputs(sentence_log_odds)
        )
        sentence_scores = (conditional * scores.repeat(sentence_counts)).tolist()
        spans = pairwise(np.cumsum([0, *sentence_counts]).tolist())
        return [
            Prediction(score, sentence_scores[start:stop])
            for score, (start, stop) in zip(scores.tolist(), spans, strict=True)
        ]

    def _build_records(self, documents: Sequence[Document]) -> Iterator[FeatureRecord]:
        batch = self.classifiers.build_batch(documents)
        inputs = self.classifiers.compute_combiner_inputs(batch).values.astype(np.float32)
        topic_vectors = self._compute_topic_vectors(batch)
        line_offsets = batch.document_line_offsets.tolist()
        token_offsets = batch.document_token_offsets.tolist()
        for row, document in enumerate(documents):
            yield FeatureRecord(
                hash_identity(document.sender),
                hash_identity(document.sender.partition("@")[2]),
                hash_identity(document.mailing_list),
                document.signals,
                document.forwarded_count,
                inputs[row],
                batch.line_log_odds[line_offsets[row] + 1 : line_offsets[row + 1]],
                topic_vectors[row],
                batch.token_ids[token_offsets[row] : token_offsets[row + 1]],
            )

    def _compute_topic_vectors(self, batch: LineBatch) -> NDArray[np.float16]:
        known_ids = np.where(batch.token_ids < len(self.word_topics), batch.token_ids, END_ID)
        token_vectors = self.word_topics.take(known_ids, axis=0)
        # Faster than `reduceat`, which iterates over one column at a time.
        by_document = np.split(token_vectors, batch.document_token_offsets[1:-1])
        sums = np.array([vectors.sum(axis=0, dtype=np.int32) for vectors in by_document])
        return normalize_rows(sums).astype(np.float16)


def build_highlighter_inputs(sentence_log_odds: Sequence[Floats]) -> Floats:
    """Return a row per sentence, from `sentence_log_odds`, which has an array per document.

    The columns are the log-odds, their distance below the document's maximum, and whether they are
    that maximum.
    """
    log_odds = np.concatenate(sentence_log_odds)
    counts = np.array([len(document) for document in sentence_log_odds if len(document)], int)
    maxima = np.maximum.reduceat(log_odds, np.cumsum(counts) - counts).repeat(counts)
    return np.column_stack([log_odds, maxima - log_odds, log_odds == maxima])
