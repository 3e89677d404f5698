import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.ranking.document import Document
from strive_desktop.ranking.personal.batch import RecordBatch
from strive_desktop.ranking.starter import Starter

LINES = st.lists(st.sampled_from(["send", "the", "plan", "zzyzx", "?"]), max_size=5).map(" ".join)
DOCUMENT_LISTS = st.lists(
    st.builds(Document, st.lists(LINES, max_size=3), LINES), min_size=1, max_size=5
)


def build_batch(starter: Starter, documents: list[Document]) -> RecordBatch:
    return RecordBatch.from_bytes(starter, starter.extract_features(documents))


@given(DOCUMENT_LISTS)
def test_term_matrix_and_document_frequencies_match_brute_force(starter, documents):
    batch = build_batch(starter, documents)
    word_ids = np.append(batch.distinct_word_ids, 12345)
    expected = np.array(
        [[word_id in record.token_ids for word_id in word_ids] for record in batch.records]
    )
    assert (batch.build_term_matrix(word_ids) == expected).all()
    weights = np.arange(len(batch), dtype=float)
    assert (batch.compute_document_frequencies(weights) == (weights @ expected)[:-1]).all()


@given(DOCUMENT_LISTS)
def test_sentence_sketch_is_independent_of_position(starter, documents: list[Document]):
    sentences = [sentence for document in documents for sentence in document.sentences]
    indices = np.arange(0, len(sentences), 2)
    sketches = build_batch(starter, documents).compute_sentence_sketches(indices)
    isolated = build_batch(starter, [Document([sentences[index]]) for index in indices])
    assert (sketches == isolated.compute_sentence_sketches(np.arange(len(indices)))).all()


def test_sketches_separate_near_duplicates_from_unrelated_short_texts(starter):
    texts = ["Your order 12 has left our depot.", "Your order 97 has left our store.", "Ok.", "No."]
    sketches = build_batch(starter, [Document([text]) for text in texts]).message_sketches
    similarities = sketches @ sketches.T
    assert similarities.diagonal() == pytest.approx(1)
    assert similarities[0, 1] > 0.7
    assert similarities[2, 3] < 0.4
