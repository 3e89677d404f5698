import numpy as np

from strive_desktop.ranking.document import Document
from strive_desktop.ranking.paper.ngrams import NgramVocabulary


def test_ngrams_have_up_to_four_tokens_and_stay_within_a_sentence():
    documents = [Document(["a b c d?", "A b"]), Document([])]
    vocabulary = NgramVocabulary(documents)
    counts = vocabulary.count_ngrams(documents)
    assert counts.sentences_per_document.tolist() == [2, 1]
    assert counts.tokens_per_document.tolist() == [7, 0]
    first_row = counts.sum_by_document().toarray()[0]
    assert first_row.sum() == (5 + 4 + 3 + 2) + (2 + 1)
    assert sorted(first_row[vocabulary.feature_pools["words"]]) == [0, 1, 1, 1, 2, 2]
    reversed_counts = counts.select_documents(np.array([1, 0]))
    assert reversed_counts.sum_by_document().toarray()[1].tolist() == first_row.tolist()
