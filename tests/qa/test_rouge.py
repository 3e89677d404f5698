from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.qa import rouge

token_lists = st.lists(st.sampled_from("abcd"), max_size=7)


def test_ngram_hits_are_clipped_to_the_reference_count():
    assert rouge.compute_rouge_n("aaab", "ab", 1) == (0.5, 1)
    assert rouge.compute_rouge_n("abab", "abc", 2) == (1 / 3, 1 / 2)
    assert rouge.compute_rouge_n("abab", "abc", 2).f_score == pytest.approx(0.4)


def test_empty_input_scores_zero():
    assert (
        rouge.compute_rouge_n([], "ab", 2).f_score == rouge.compute_rouge_su("ab", []).f_score == 0
    )


def test_skip_bigrams_are_ordered_and_skip_at_most_four_tokens():
    counts = rouge.count_skip_bigrams("a1234bc")
    assert (counts["a", "b"], counts["a", "c"], counts["b", "a"]) == (1, 0, 0)


def test_rouge_su_counts_reordered_tokens_as_unigram_hits():
    assert rouge.compute_rouge_su("ab", "ba") == (2 / 3, 2 / 3)


@given(token_lists, token_lists)
def test_lcs_length_equals_exhaustive_search(first, second):
    expected = max(
        length
        for length in range(len(first) + 1)
        if set(combinations(first, length)) & set(combinations(second, length))
    )
    assert rouge.compute_lcs_length(first, second) == expected
    assert rouge.compute_wlcs_length(first, second) <= expected + 1e-9


def test_wlcs_scores_a_consecutive_run_higher():
    assert rouge.compute_wlcs_length("abcd", "abcdxyz", 2) == 4
    assert rouge.compute_wlcs_length("abcd", "axbyczd", 2) == 2
