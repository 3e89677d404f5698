"""Parses a question into its topic terms, without function words and framing words."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from strive_desktop.qa.stemming import FUNCTION_WORDS, WORD_PATTERN, stem_word

# Words for the act of asking, saying and deciding. An answer seldom repeats them.
_FRAMING_WORDS = frozenset(
    WORD_PATTERN.findall("""
    summarize summarise summary summarization recap overview gist describe explain tell told say
    said says talk discuss discussion mention think thought opinion view idea know happen
    decide decision conclude conclusion agree suggest suggestion propose recommend
    regarding concerning according whole entire overall general main mainly key point topic
    status progress update detail specific specifically disagree
    latest recently meeting conversation thread message mail email inbox wrote write written
    team group member people everyone everybody thing
    """)
)
_FRAMING_STEMS = frozenset(map(stem_word, _FRAMING_WORDS))
# The words after one of these usually give the context, and the words before it the topic.
_TIME_CLAUSE_WORDS = frozenset({"when", "while", "during"})
_FACTOID_QUESTION_WORDS = frozenset({"when", "where", "who", "whose", "which"})
_AMBIGUOUS_NAMES = frozenset({"Don", "Will", "IT", "US", "WHO"})
_INFLECTION_PATTERN = re.compile(r"(?:ing|ed|ly|[eisy])+$")


class QuestionTerm(NamedTuple):
    word: str  # as typed
    stem: str
    is_capitalized: bool
    is_in_time_clause: bool


@dataclass(frozen=True, slots=True)
class Question:
    stems: tuple[str, ...]
    terms: tuple[QuestionTerm, ...]  # empty in a plain request for a summary

    @property
    def is_blank(self) -> bool:
        """Whether the question neither has a topic nor requests a summary."""
        return not self.terms and _FRAMING_STEMS.isdisjoint(self.stems)


def parse_question(text: str) -> Question:
    words = WORD_PATTERN.findall(text)
    topic_words = _find_topic_words(words)
    terms: dict[str, QuestionTerm] = {}
    is_in_time_clause = False
    for index, word in enumerate(words):
        is_in_time_clause |= index > 0 and word.lower() in _TIME_CLAUSE_WORDS
        if word in topic_words:
            stem, is_capitalized = stem_word(word), index > 0 and word[0].isupper()
            terms.setdefault(stem, QuestionTerm(word, stem, is_capitalized, is_in_time_clause))
    return Question(tuple(map(stem_word, words)), tuple(terms.values()))


def _find_topic_words(words: list[str]) -> list[str]:
    names = _find_ambiguous_names(words)
    content_words = [word for word in words if word in names or word.lower() not in FUNCTION_WORDS]
    if topic_words := [word for word in content_words if stem_word(word) not in _FRAMING_STEMS]:
        return topic_words
    # "When is the meeting?" is not a request for a summary of the latest mail.
    if content_words and words[0].lower() in _FACTOID_QUESTION_WORDS:
        return content_words
    # Nor is a question about a "generator", which only shares its stem with "general".
    framing_roots = set(map(_strip_inflection, _FRAMING_WORDS))
    return [word for word in content_words if _strip_inflection(word) not in framing_roots]


def _strip_inflection(word: str) -> str:
    return _INFLECTION_PATTERN.sub("", word.lower())


def _find_ambiguous_names(words: list[str]) -> frozenset[str]:
    """Return the names in `words` that differ from a function word only by capitalisation."""
    if not any(word.islower() for word in words):
        return frozenset()
    return _AMBIGUOUS_NAMES.intersection(words[1:])
