"""Training questions, with the candidate sentences that the product's retrieval finds for them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

import numpy as np

from strive_desktop.evaluation.meetings import (
    Meeting,
    MeetingQuestion,
    MeetingThread,
    MeetingTurn,
    open_temporary_library,
)
from strive_desktop.qa.arrays import Floats, Integers, Mask
from strive_desktop.qa.estimators import compute_rouge_per_word
from strive_desktop.qa.lexicon import Lexicon, hash_bigrams, hash_words
from strive_desktop.qa.matches import TermMatches
from strive_desktop.qa.question import parse_question
from strive_desktop.qa.stemming import FUNCTION_WORDS, WORD_PATTERN, extract_stems
from strive_desktop.services.question_answering import retrieve_candidates
from strive_desktop.storage import messages

_MEETINGS_PER_LIBRARY = 6
_MAX_THREAD_TURNS = 20  # exclusive
_QUESTION_SUBJECT_PROBABILITY = 0.6  # that a relevant thread's subject has terms of the question
_ANSWER_WORDS = 100


@dataclass
class QuestionExample:
    series: str  # ES2002a to ES2002d are one series, and no series is split between folds
    is_single_thread: bool  # the library held only this meeting, as one thread
    matches: TermMatches
    is_relevant: Mask
    reference_stems: list[str]

    @cached_property
    def reference_bigram_keys(self) -> Integers:
        keys = hash_words(self.reference_stems)
        return np.unique(hash_bigrams(keys[:-1], keys[1:]))

    @cached_property
    def bigram_labels(self) -> Mask:
        return np.isin(self.matches.pool.bigram_keys, self.reference_bigram_keys)

    @cached_property
    def rouge(self) -> Floats:
        """Each sentence's ROUGE-2 hits per word."""
        return compute_rouge_per_word(self.matches.pool, self.bigram_labels)

    @cached_property
    def labels(self) -> Mask:
        """The paper's automatic labelling: the top relevant sentences by ROUGE are positive."""
        scores = self.rouge * self.is_relevant
        order = np.argsort(-scores, kind="stable")
        word_counts = self.matches.pool.word_counts[order]
        labels = np.zeros(len(order), dtype=bool)
        labels[order[word_counts.cumsum() - word_counts < _ANSWER_WORDS]] = True
        return labels & (scores > 0)


def build_examples(meetings: Sequence[Meeting], lexicon: Lexicon) -> Iterator[QuestionExample]:
    """Yield each question twice: over its meeting alone, and over several split into threads."""
    for meeting in meetings:
        threads = [MeetingThread(meeting.id, meeting.turns)]
        questions = [*meeting.questions, _build_summary_question(meeting)]
        yield from _retrieve_examples(threads, [(meeting, q) for q in questions], lexicon)
    rng = np.random.default_rng(0)
    shuffled = [meetings[index] for index in rng.permutation(len(meetings)).tolist()]
    for batch in batched(shuffled, _MEETINGS_PER_LIBRARY, strict=False):
        threads = [thread for meeting in batch for thread in _split_meeting(meeting, lexicon, rng)]
        pairs = [(meeting, question) for meeting in batch for question in meeting.questions]
        yield from _retrieve_examples(threads, pairs, lexicon)


def _get_series(meeting: Meeting) -> str:
    return re.sub(r"(?<=\d)[a-z]$", "", meeting.id)


def _build_summary_question(meeting: Meeting) -> MeetingQuestion:
    """Use the answers' first sentences as the summary of `meeting`, since the data has none."""
    questions = meeting.questions
    reference = " ".join(question.references[0].partition(". ")[0] for question in questions)
    relevant_ids = frozenset[str]().union(*(q.relevant_message_ids for q in questions))
    return MeetingQuestion("Summarise", [reference], relevant_ids)


def _split_meeting(
    meeting: Meeting, lexicon: Lexicon, rng: np.random.Generator
) -> Iterator[MeetingThread]:
    """Yield short threads. As in real mail, a subject often names the topic of a later question."""
    speaker_stems = set(extract_stems(" ".join({turn.speaker for turn in meeting.turns})))
    remaining_turns = meeting.turns
    while remaining_turns:
        turn_count = rng.integers(1, _MAX_THREAD_TURNS)
        turns, remaining_turns = remaining_turns[:turn_count], remaining_turns[turn_count:]
        middle_id = turns[len(turns) // 2].internet_message_id
        questions = [q for q in meeting.questions if middle_id in q.relevant_message_ids]
        if questions and rng.random() < _QUESTION_SUBJECT_PROBABILITY:
            narrowest = min(questions, key=lambda question: len(question.relevant_message_ids))
            words = [
                term.word
                for term in parse_question(narrowest.text).terms
                if term.stem not in speaker_stems and term.word.isascii()
            ]
            yield MeetingThread(" ".join(rng.permutation(words)[: rng.integers(1, 5)]), turns)
        else:
            yield MeetingThread(_build_keyword_subject(turns, lexicon), turns)


def _build_keyword_subject(turns: list[MeetingTurn], lexicon: Lexicon) -> str:
    """Return the three words of `turns` with the highest TF-IDF."""
    words = WORD_PATTERN.findall(" ".join(turn.text for turn in turns).lower())
    counts = Counter(word for word in words if word.isascii() and word not in FUNCTION_WORDS)
    idf = lexicon.get_idf(hash_words(extract_stems(" ".join(counts))))
    tf_idf = dict(zip(counts, idf * np.log(list(counts.values())), strict=True))
    return " ".join(sorted(tf_idf, key=tf_idf.__getitem__)[-3:])


def _retrieve_examples(
    threads: list[MeetingThread], questions: list[tuple[Meeting, MeetingQuestion]], lexicon: Lexicon
) -> Iterator[QuestionExample]:
    """Import `threads`, and yield each of `questions` that retrieves a relevant sentence."""
    with open_temporary_library(threads) as library:
        for meeting, question in questions:
            if (candidates := retrieve_candidates(library, question.text)) is None:
                continue
            id_lists = messages.find_by_internet_message_ids(
                library, sorted(question.relevant_message_ids)
            )
            relevant_ids = [row_id for row_ids in id_lists.values() for row_id in row_ids]
            sentence_ids = [sentence.message_id for sentence in candidates.pool.sentences]
            is_relevant = np.isin(sentence_ids, relevant_ids)
            if is_relevant.any():
                yield QuestionExample(
                    series=_get_series(meeting),
                    is_single_thread=len(threads) == 1,
                    matches=TermMatches(candidates.question, candidates.pool, lexicon),
                    is_relevant=is_relevant,
                    reference_stems=extract_stems(question.references[0]),
                )
