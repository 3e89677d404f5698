"""Answers a question, or summarises a thread, with sentences from the library."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Address, Span, Zone
from strive_desktop.qa.candidates import CandidatePool, CandidateSentence
from strive_desktop.qa.question import Question, parse_question
from strive_desktop.qa.stemming import WORD_PATTERN, generate_word_forms
from strive_desktop.qa.summarizer import load_summarizer
from strive_desktop.services import question_retrieval
from strive_desktop.storage import messages, retrieval
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import StoredMessage
from strive_desktop.storage.search_query import SearchQuery, parse_search_query
from strive_desktop.text.authored import build_outline

DEFAULT_MAX_WORDS = 250

_MAX_QUESTION_WORDS = 100
_MAX_HITS_WITH_FORWARDS = 10  # only the top hits have their forwarded text split into sentences
_MAX_FORWARD_END_CHARACTERS = 50_000


class AnswerSentence(NamedTuple):
    message_id: int
    span: Span  # in the message's text
    text: str  # on one line
    sender: Address
    date: datetime
    is_forwarded: bool  # `sender` forwarded the sentence and did not write it

    @property
    def sender_label(self) -> str:
        return "Forwarded by " * self.is_forwarded + self.sender.format_short()


class AnswerCandidates(NamedTuple):
    question: Question
    pool: CandidatePool
    sentences: list[AnswerSentence]  # one for each row of `pool`


def answer_question(
    library: Library, question: str, max_words: int = DEFAULT_MAX_WORDS
) -> list[AnswerSentence]:
    """Return the answer to `question`, which is empty if no message is relevant.

    Search operators in `question` restrict the messages that are used.
    """
    return _select_answer(retrieve_candidates(library, question), max_words)


def summarize_thread(
    library: Library, message_id: int, max_words: int = DEFAULT_MAX_WORDS
) -> list[AnswerSentence]:
    """Summarise the thread of `message_id`. In a very long thread, long messages have priority."""
    hits = retrieval.count_thread_sentences(library, message_id)
    conversations = question_retrieval.retrieve_conversations(library, SearchQuery(), hits)
    thread = [member_id for ids in conversations for member_id in ids if member_id in hits]
    return _select_answer(_load_candidates(library, parse_question(""), [thread], hits), max_words)


def retrieve_candidates(library: Library, question_text: str) -> AnswerCandidates | None:
    """Return the candidate sentences for `question_text`, or None if there are none."""
    if len(WORD_PATTERN.findall(question_text)) > _MAX_QUESTION_WORDS:
        raise StriveError(f"A question can have at most {_MAX_QUESTION_WORDS} words.")
    query = parse_search_query(question_text.rstrip().rstrip("?"))
    question = parse_question(query.free_text)
    if question.terms:
        terms = [generate_word_forms(term.word) for term in question.terms]
        hits = question_retrieval.score_matching_messages(library, query, terms)
    elif query.conditions or not question.is_blank:
        hits = question_retrieval.score_latest_messages(library, query)
    else:
        return None
    conversations = question_retrieval.retrieve_conversations(library, query, hits)
    return _load_candidates(library, question, conversations, hits)


def _select_answer(candidates: AnswerCandidates | None, max_words: int) -> list[AnswerSentence]:
    if candidates is None:
        return []
    summarizer = load_summarizer()
    estimates = summarizer.compute_estimates(candidates.question, candidates.pool)
    return [candidates.sentences[row] for row in summarizer.select_answer(estimates, max_words)]


def _load_candidates(
    library: Library,
    question: Question,
    conversations: Sequence[Sequence[int]],
    hits: question_retrieval.HitScores,
) -> AnswerCandidates | None:
    thread_ids = {
        message_id: index for index, ids in enumerate(conversations) for message_id in ids
    }
    top_hits = question_retrieval.select_top_hits(hits, _MAX_HITS_WITH_FORWARDS)
    pool_sentences, answer_sentences = [], []
    for message in messages.load_messages(library, list(thread_ids)):
        sender, date = message.sender, message.date
        name = sender.name or sender.email.partition("@")[0]
        metadata = (message.id, thread_ids[message.id], name, message.subject, date.timestamp())
        spans = _find_spans_with_forwards(message) if message.id in top_hits else message.sentences
        authored_spans = set(message.sentences[: len(message.sentences) - message.forwarded_count])
        for span in _limit_spans(message.text, sorted(spans), question):
            text = " ".join(message.text[span.start : span.end].split())
            pool_sentences.append(CandidateSentence(text, *metadata))
            answer_sentences.append(
                AnswerSentence(message.id, span, text, sender, date, span not in authored_spans)
            )
    if not pool_sentences:
        return None
    return AnswerCandidates(question, CandidatePool(pool_sentences), answer_sentences)


def _find_spans_with_forwards(message: StoredMessage) -> list[Span]:
    """Return the sentence spans of `message`, including those of its forwarded text.

    The library stores the sentences of a forward only if the sender added little text.
    """
    spans = list(message.sentences)
    stored_starts = np.array([span.start for span in spans])
    for start, end, zone in message.segments:
        if zone is Zone.FORWARDED and end <= _MAX_FORWARD_END_CHARACTERS:
            if ((start <= stored_starts) & (stored_starts < end)).any():
                continue
            forward = build_outline(message.text[start:end], "Fwd:")
            spans += [Span(start + span.start, start + span.end) for span in forward.sentences]
    return spans


def _limit_spans(text: str, spans: list[Span], question: Question) -> list[Span]:
    """Return `spans` or, if there are too many, those nearest the terms of `question` in `text`."""
    max_count = question_retrieval.MAX_SENTENCES_PER_MESSAGE
    if len(spans) <= max_count:
        return spans
    starts, term_density = np.array([span.start for span in spans]), np.zeros(len(spans))
    for term in question.terms:
        pattern = re.compile(rf"\b(?:{'|'.join(generate_word_forms(term.word))})\b", re.IGNORECASE)
        offsets = [match.start() for match in pattern.finditer(text)]
        counts = np.bincount(starts.searchsorted(offsets, side="right"), minlength=len(spans) + 1)
        term_density += np.convolve(counts[1:], np.bartlett(21), "same") / (len(offsets) + 1)
    nearest_rows = np.argsort(-term_density, kind="stable")[:max_count]
    return [spans[row] for row in sorted(nearest_rows)]
