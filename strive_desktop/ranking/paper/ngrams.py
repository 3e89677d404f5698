"""Section 3.2: the bag-of-words and bag-of-n-grams representations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from strive_desktop.ranking.document import Document
from strive_desktop.ranking.ensemble import RowIndices

type FeaturePool = NDArray[np.bool_]  # a mask over the vocabulary's columns

_MAX_NGRAM_TOKENS = 4
_TOKEN_PATTERN = re.compile(r"\w+|[.?!]")
_EMPTY_SENTENCE_TOKEN = "∅"  # keeps the vocabulary non-empty for a corpus without tokens


def get_sentences(document: Document) -> Sequence[str]:
    """Return at least one sentence, so that the sentence view can score every `document`."""
    return document.sentences or [""]


def _tokenize_sentence(sentence: str) -> list[str]:
    return _TOKEN_PATTERN.findall(sentence.lower())


def _extract_ngrams(sentence: str) -> list[str]:
    tokens = _tokenize_sentence(sentence) or [_EMPTY_SENTENCE_TOKEN]
    return [
        " ".join(tokens[start : start + n])
        for n in range(1, _MAX_NGRAM_TOKENS + 1)
        for start in range(len(tokens) - n + 1)
    ]


@dataclass(frozen=True)
class NgramCounts:
    """The n-gram counts of a batch of documents."""

    by_sentence: sparse.csr_array  # one row per sentence, in document order
    sentences_per_document: RowIndices
    tokens_per_document: RowIndices

    @property
    def document_offsets(self) -> RowIndices:
        """The row of each document's first sentence in `by_sentence`."""
        return np.append(0, self.sentences_per_document[:-1].cumsum())

    def sum_by_document(self) -> sparse.csr_array:
        sentence_count = self.sentences_per_document.sum()
        row_pointers = np.append(self.document_offsets, sentence_count)
        membership = sparse.csr_array(
            (np.ones(sentence_count, np.float32), np.arange(sentence_count), row_pointers)
        )
        return membership @ self.by_sentence

    def get_sentence_rows(self, document_indices: RowIndices) -> RowIndices:
        starts = self.document_offsets[document_indices]
        stops = starts + self.sentences_per_document[document_indices]
        return np.concatenate(list(map(np.arange, starts, stops, strict=True)))

    def select_documents(self, document_indices: RowIndices) -> NgramCounts:
        return NgramCounts(
            self.by_sentence[self.get_sentence_rows(document_indices)],
            self.sentences_per_document[document_indices],
            self.tokens_per_document[document_indices],
        )


class NgramVocabulary:
    """Every n-gram of the training documents, and the feature pool of each representation."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._vectorizer = CountVectorizer(analyzer=_extract_ngrams, dtype=np.float32)
        self._vectorizer.fit(chain.from_iterable(map(get_sentences, documents)))
        ngrams = self._vectorizer.get_feature_names_out()
        is_unigram = np.array([" " not in ngram for ngram in ngrams])
        self.feature_pools = {"words": is_unigram, "n-grams": np.ones_like(is_unigram)}

    def count_ngrams(self, documents: Sequence[Document]) -> NgramCounts:
        sentence_lists = [get_sentences(document) for document in documents]
        token_counts = [
            sum(len(_tokenize_sentence(sentence)) for sentence in sentences)
            for sentences in sentence_lists
        ]
        return NgramCounts(
            sparse.csr_array(self._vectorizer.transform(chain.from_iterable(sentence_lists))),
            np.array([len(sentences) for sentences in sentence_lists]),
            np.array(token_counts),
        )
