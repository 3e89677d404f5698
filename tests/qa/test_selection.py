import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.qa.candidates import CandidatePool, CandidateSentence
from strive_desktop.qa.selection import select_sentences


def build_pool(texts, thread_ids=None, timestamps=None):
    thread_ids, timestamps = thread_ids or [0] * len(texts), timestamps or range(len(texts))
    rows = zip(texts, thread_ids, timestamps, strict=True)
    return CandidatePool(
        [
            CandidateSentence(text, message_id, thread_id, "", "", timestamp)
            for message_id, (text, thread_id, timestamp) in enumerate(rows)
        ]
    )


def select_rows(pool, scores, max_words=100):
    return select_sentences(
        pool, np.array(scores, float), np.ones(len(pool.bigram_keys)), max_words
    )


sentence_texts = st.lists(st.sampled_from([*"abcde", ","]), min_size=1, max_size=9).map(" ".join)


@given(st.lists(sentence_texts, min_size=1, max_size=12), st.integers(1, 30))
def test_answer_respects_max_words_and_has_no_duplicates(texts, max_words):
    answer = [texts[row] for row in select_rows(build_pool(texts), [1] * len(texts), max_words)]
    assert len(" ".join(answer).split()) <= max_words
    assert len(set(answer)) == len(answer)


def test_remaining_words_go_to_a_shorter_sentence():
    assert select_rows(build_pool(["a b c", "d e f", "g h"]), [3, 2, 1], max_words=5) == [0, 2]


def test_max_words_may_exceed_int64():
    assert select_rows(build_pool(["a b", "c d"]), [2, 1], max_words=10**20) == [0, 1]


def test_near_duplicate_is_excluded():
    pool = build_pool(
        ["We sign the lease on Friday.", "So we sign the lease on Friday.", "Rent rose."]
    )
    assert select_rows(pool, [3, 2, 1]) == [0, 2]


def test_earliest_exact_duplicate_is_selected():
    assert select_rows(build_pool(["We sign.", "We sign."], [0, 1], timestamps=[9, 1]), [2, 1]) == [
        1
    ]


def test_best_thread_is_first_and_rows_are_in_order_within_threads():
    pool = build_pool(["a b", "c d", "e f", "g h"], thread_ids=[0, 0, 1, 1])
    assert select_rows(pool, [1, 3, 2, 4]) == [2, 3, 0, 1]


def test_context_sums_stop_at_thread_boundaries():
    pool, values = build_pool(["a b", "c d", "e f"], thread_ids=[0, 0, 1]), np.array([1, 10, 100])
    assert list(pool.sum_window(values, 50, 50)) == [11, 11, 100]
    assert list(pool.sum_message(values, -1)) == [0, 1, 0]
    assert list(pool.sum_message(values, 1)) == [10, 0, 0]
