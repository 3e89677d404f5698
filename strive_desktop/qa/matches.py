"""Occurrences of a question's terms in a pool, and the features of each term."""

from collections.abc import Sequence

import numpy as np

from strive_desktop.qa.arrays import Floats, scale_by_max
from strive_desktop.qa.candidates import CandidatePool
from strive_desktop.qa.lexicon import Lexicon, hash_words
from strive_desktop.qa.question import Question
from strive_desktop.qa.rouge import count_ngrams
from strive_desktop.qa.stemming import extract_stems

_MIN_SYNONYM_COSINE = 0.55  # above it, a word counts as a fractional occurrence of a term


class TermMatches:
    """The matches of a question's terms in a pool.

    `exact_counts`, `synonym_counts`, `in_subject` and `in_sender` have a row for each sentence and
    a column for each term. `cosines` has a row for each word of the pool's vocabulary.
    """

    def __init__(self, question: Question, pool: CandidatePool, lexicon: Lexicon) -> None:
        self.question, self.pool = question, pool
        term_stems = [term.stem for term in question.terms]
        term_keys = hash_words(term_stems)
        self.term_idf = lexicon.get_idf(term_keys)
        self.word_idf = lexicon.get_idf(pool.word_keys)
        self.term_vectors = lexicon.get_unit_vectors(term_keys)
        self.word_vectors = lexicon.get_unit_vectors(pool.word_keys)
        self.cosines = self.word_vectors @ self.term_vectors.T

        self.exact_counts, self.synonym_counts = np.zeros((2, len(pool), len(term_stems)))
        similarities = (self.cosines - _MIN_SYNONYM_COSINE).clip(min=0) / (1 - _MIN_SYNONYM_COSINE)
        for column, stem in enumerate(term_stems):
            is_term = pool.mask_vocabulary([stem])
            self.exact_counts[:, column] = pool.sum_over_words(is_term)
            self.synonym_counts[:, column] = pool.sum_over_words(similarities[:, column] * ~is_term)
        subjects = [sentence.subject for sentence in pool.sentences]
        senders = [sentence.sender for sentence in pool.sentences]
        self.in_subject = _match_headers(subjects, term_stems)
        self.in_sender = _match_headers(senders, term_stems)
        self.sender_scores = _score_senders(question, senders)

    def compute_term_features(self) -> Floats:
        """Return a feature row for each term, for predicting how well it locates the answer."""
        pool, counts = self.pool, self.exact_counts
        terms, stems = self.question.terms, self.question.stems
        totals = counts.sum(axis=0)
        dispersions = [(pool.sum_window(counts, size, size) > 0).mean(axis=0) for size in (40, 400)]
        window_counts = pool.sum_window(counts, 60, 60)
        window_coverage = (window_counts > 0) @ self.term_idf / max(self.term_idf.sum(), 1e-9)
        return np.column_stack(
            [
                self.term_idf,
                np.log1p(totals),
                *np.sqrt(dispersions),
                np.log1p((window_counts * counts).sum(axis=0) / np.maximum(totals, 1)),
                window_coverage @ counts / np.maximum(totals, 1),
                (window_coverage[:, None] * (counts > 0)).max(axis=0),
                self.in_sender.any(axis=0),
                [term.is_capitalized for term in terms],
                [term.is_in_time_clause for term in terms],
                [stems.index(term.stem) / len(stems) for term in terms],
                [1 / len(terms) for _ in terms],
            ]
        )


def _match_headers(headers: Sequence[str], term_stems: Sequence[str]) -> Floats:
    """Return a row for each of `headers`, with 1 for each of `term_stems` that it contains."""
    header_stems = {header: set(extract_stems(header)) for header in set(headers)}
    rows = {
        header: [stem in stems for stem in term_stems] for header, stems in header_stems.items()
    }
    return np.array([rows[header] for header in headers], dtype=float)


def _score_senders(question: Question, senders: Sequence[str]) -> Floats:
    """Return how closely `question` names each of `senders`, from 0 to 1."""
    term_stems = {term.stem for term in question.terms}
    capitalized_stems = {term.stem for term in question.terms if term.is_capitalized}
    question_bigrams = count_ngrams(question.stems, 2)

    def score_name(name_stems: list[str]) -> float:
        if not name_stems:
            return 0
        # A bigram distinguishes "Grad A" from "Grad B", although "a" is not a term.
        if count_ngrams(name_stems, 2) & question_bigrams or term_stems.issuperset(name_stems):
            return len(set(name_stems).intersection(question.stems)) / len(name_stems) / 2 + 0.5
        return 0.5 if capitalized_stems.intersection(name_stems) else 0

    scores = {sender: score_name(extract_stems(sender)) for sender in set(senders)}
    return scale_by_max(np.array([scores[sender] for sender in senders], dtype=float)) ** 3
