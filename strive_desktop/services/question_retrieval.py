"""Retrieves the messages that may answer a question, with their conversation context."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import groupby
from math import log1p
from operator import attrgetter

import numpy as np

from strive_desktop.storage import retrieval
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import get_max_message_id
from strive_desktop.storage.retrieval import RelatedMessage
from strive_desktop.storage.search_query import SearchQuery

MAX_TOTAL_SENTENCES = 2500  # bounds the time that an answer takes
MAX_SENTENCES_PER_MESSAGE = 300

_MAX_SHORTLIST_MESSAGES = 1000
_MAX_HITS = 200
_HALF_PRIORITY_DISTANCE_SENTENCES = 40  # from a hit, at which a message has half of its score
_MAX_SAME_SUBJECT_GAP_SECONDS = 24 * 3600
_MAX_NO_SUBJECT_GAP_SECONDS = 3600

type HitScores = Mapping[int, float]  # by message ID; a higher score is a higher priority


def score_matching_messages(
    library: Library, query: SearchQuery, terms: Sequence[Sequence[str]]
) -> HitScores:
    """Score the best messages for `terms`, each given as its word forms, within `query`.

    Messages are shortlisted by the total IDF of the terms that they contain. That coverage and
    BM25 then have equal weight: BM25 alone is slow on common words, and counts two forms of one
    term as two terms.
    """
    max_id = get_max_message_id(library)
    coverage = np.zeros(max_id + 1)
    for word_forms in terms:
        ids = retrieval.find_ids_with_words(library, word_forms, max_id)
        coverage[ids] += log1p(len(coverage) / (len(ids) + 1))
    if query.conditions:
        coverage *= np.isin(np.arange(len(coverage)), retrieval.find_filtered_ids(library, query))
    top_ids = coverage.argsort(kind="stable")[-_MAX_SHORTLIST_MESSAGES:]
    shortlist = [int(message_id) for message_id in top_ids if coverage[message_id]]
    bm25_scores = retrieval.fetch_bm25_scores(library, terms, shortlist)
    max_coverage, max_bm25 = coverage.max(), max(bm25_scores.values(), default=1)
    return {
        message_id: coverage[message_id] / max_coverage + bm25 / max_bm25
        for message_id, bm25 in bm25_scores.items()
    }


def score_latest_messages(library: Library, query: SearchQuery) -> HitScores:
    """Score the newest messages within `query` by reciprocal rank."""
    ids = retrieval.find_latest_ids(library, query, _MAX_HITS)
    return {message_id: 1 / rank for rank, message_id in enumerate(ids, 1)}


def select_top_hits(hits: HitScores, count: int) -> HitScores:
    top_ids = nlargest(count, hits, key=hits.__getitem__)
    return {message_id: hits[message_id] for message_id in top_ids}


def retrieve_conversations(
    library: Library, query: SearchQuery, hits: HitScores
) -> list[list[int]]:
    """Return the message IDs of each conversation that contains a top hit, oldest first.

    The messages nearest the best `hits` are kept, up to `MAX_TOTAL_SENTENCES`.
    """
    hits = select_top_hits(hits, _MAX_HITS)
    related_messages = retrieval.find_related_messages(library, query, list(hits))
    conversations = [
        conversation
        for conversation in _group_conversations(related_messages)
        if any(message.id in hits for message in conversation)
    ]
    kept_ids = _select_within_budget(conversations, hits)
    return [
        ids
        for conversation in conversations
        if (ids := [message.id for message in conversation if message.id in kept_ids])
    ]


def _group_conversations(messages: list[RelatedMessage]) -> Iterator[list[RelatedMessage]]:
    """Yield the threads, then runs of unthreaded `messages` that are close in subject and time."""
    threads: defaultdict[int, list[RelatedMessage]] = defaultdict(list)
    for message in messages:
        threads[message.thread_id].append(message)
    yield from (thread for thread in threads.values() if len(thread) > 1)
    unthreaded = [thread[0] for thread in threads.values() if len(thread) == 1]
    unthreaded.sort(key=attrgetter("subject_key"))
    for subject_key, group in groupby(unthreaded, attrgetter("subject_key")):
        max_gap = _MAX_SAME_SUBJECT_GAP_SECONDS if subject_key else _MAX_NO_SUBJECT_GAP_SECONDS
        run: list[RelatedMessage] = []
        for message in group:
            if run and message.timestamp - run[-1].timestamp > max_gap:
                yield run
                run = []
            run.append(message)
        yield run


def _select_within_budget(conversations: list[list[RelatedMessage]], hits: HitScores) -> set[int]:
    """Return the IDs of the highest-priority messages that fit in `MAX_TOTAL_SENTENCES`."""
    prioritized = [
        pair
        for conversation in conversations
        for pair in zip(_compute_priorities(conversation, hits), conversation, strict=True)
    ]
    kept_ids, remaining_sentences = set(), MAX_TOTAL_SENTENCES
    for _, message in sorted(prioritized, reverse=True):
        remaining_sentences -= _count_candidate_sentences(message)
        if remaining_sentences < 0:
            break
        kept_ids.add(message.id)
    return kept_ids


def _compute_priorities(conversation: list[RelatedMessage], hits: HitScores) -> list[float]:
    """Return each message's best score among `hits`, decayed by its distance from that hit."""
    counts = np.array([_count_candidate_sentences(message) for message in conversation])
    positions = counts.cumsum() - counts / 2
    priorities = np.zeros(len(conversation))
    for position, message in zip(positions, conversation, strict=True):
        if message.id in hits:
            decay = 1 + abs(positions - position) / _HALF_PRIORITY_DISTANCE_SENTENCES
            priorities = np.maximum(priorities, hits[message.id] / decay)
    return priorities.tolist()


def _count_candidate_sentences(message: RelatedMessage) -> int:
    return min(message.sentence_count, MAX_SENTENCES_PER_MESSAGE)
