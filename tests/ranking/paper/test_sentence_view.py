import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.ranking.document import Document, Example
from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.paper.ngrams import NgramCounts
from strive_desktop.ranking.paper.sentence_view import (
    aggregate_sentence_output,
    infer_sentence_labels,
)


@given(
    st.lists(st.tuples(st.lists(st.integers(-9, 9), min_size=1), st.integers(0, 50)), min_size=1)
)
def test_aggregation_matches_the_papers_formula(documents):
    score_lists, token_counts = zip(*documents, strict=True)
    log_odds = np.concatenate(score_lists).astype(float)
    counts = NgramCounts(None, np.array(list(map(len, score_lists))), np.array(token_counts))
    output = aggregate_sentence_output(ClassifierOutput(log_odds, {"square": log_odds**2}), counts)
    for row, (sentence_scores, token_count) in enumerate(documents):
        positive_scores = [score for score in sentence_scores if score > 0]
        total = sum(positive_scores) if positive_scores else max(sentence_scores)
        assert output.log_odds[row] == pytest.approx(total / max(1, token_count))
        assert {name: values[row] for name, values in output.indicators.items()} == pytest.approx(
            {
                "square": np.mean(np.square(sentence_scores)),
                "sentence mean": np.mean(sentence_scores),
                "sentence deviation": np.std(sentence_scores),
            }
        )


@pytest.mark.parametrize(
    ("has_action", "known_labels", "expected"),
    [
        (True, {1: True}, [False, True, False]),
        (True, {}, [True, True, True]),
        (True, {0: False}, [False, True, True]),
        (False, {}, [False, False, False]),
    ],
)
def test_infers_labels_of_unlabelled_sentences(has_action, known_labels, expected):
    example = Example(Document(["a", "b", "c"]), has_action, known_labels)
    assert infer_sentence_labels(example) == expected
