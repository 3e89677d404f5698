"""Lin's ROUGE measures, for evaluating answers and comparing sentences with a question."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

type Tokens = Sequence[Hashable]
type NgramCounts = Counter[tuple[Hashable, ...]]

_MAX_SKIP_DISTANCE = 4  # ROUGE-SU4, as DUC reports it
_WLCS_EXPONENT = 1.2  # ROUGE-W's weighting function is f(k) = k ** 1.2


class RougeScore(NamedTuple):
    precision: float
    recall: float

    @property
    def f_score(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def count_ngrams(tokens: Tokens, n: int) -> NgramCounts:
    return Counter(zip(*(tokens[offset:] for offset in range(n)), strict=False))


def count_skip_bigrams(tokens: Tokens) -> NgramCounts:
    """Count the ordered pairs of `tokens` with at most `_MAX_SKIP_DISTANCE` tokens between them."""
    return Counter(
        pair
        for offset in range(1, _MAX_SKIP_DISTANCE + 2)
        for pair in zip(tokens, tokens[offset:], strict=False)
    )


def compute_overlap(candidate: NgramCounts, reference: NgramCounts) -> RougeScore:
    hits = sum(min(candidate[ngram], reference[ngram]) for ngram in candidate.keys() & reference)
    return RougeScore(hits / max(candidate.total(), 1), hits / max(reference.total(), 1))


def compute_rouge_n(candidate: Tokens, reference: Tokens, n: int) -> RougeScore:
    return compute_overlap(count_ngrams(candidate, n), count_ngrams(reference, n))


def compute_rouge_su(candidate: Tokens, reference: Tokens) -> RougeScore:
    return compute_overlap(
        count_skip_bigrams(candidate) + count_ngrams(candidate, 1),
        count_skip_bigrams(reference) + count_ngrams(reference, 1),
    )


def compute_wlcs_length(first: Tokens, second: Tokens, exponent: float = _WLCS_EXPONENT) -> float:
    """Return the weighted LCS length, in which a run of k tokens scores k ** `exponent`."""
    scores, run_lengths = [0.0] * (len(second) + 1), [0] * (len(second) + 1)
    for first_token in first:
        previous_scores, previous_run_lengths = scores, run_lengths
        scores, run_lengths = [0.0], [0]
        for column, second_token in enumerate(second):
            if first_token == second_token:
                k = previous_run_lengths[column]
                scores.append(previous_scores[column] + (k + 1) ** exponent - k**exponent)
                run_lengths.append(k + 1)
            else:
                scores.append(max(previous_scores[column + 1], scores[column]))
                run_lengths.append(0)
    return float(scores[-1] ** (1 / exponent))


def compute_lcs_length(first: Tokens, second: Tokens) -> float:
    """Return the length of the longest common subsequence (LCS) of `first` and `second`."""
    return compute_wlcs_length(first, second, exponent=1)
