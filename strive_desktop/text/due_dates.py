"""Extraction of the due date of a request.

Most dates in a request are not its due date: "the figures for Friday", "I am out on Monday". A date
qualifies if it is phrased as a deadline or, failing that, if it dates the requested action.
"""

import re
from datetime import date, timedelta
from typing import NamedTuple

from strive_desktop.mail.strikethrough import remove_struck_text
from strive_desktop.text import deadline_patterns as patterns
from strive_desktop.text.date_phrases import DatePhrase, find_date_phrases
from strive_desktop.text.date_resolver import resolve_date

_CONTEXT_CHARACTERS = 150  # on each side of a date phrase
_MAX_PREFIX_CHARACTERS = 80
_MAX_CLAUSE_CHARACTERS = 130  # a date that is further from the verb modifies something else
_SUPPORTED_YEARS = range(1900, 9000)  # a Date header can hold years that overflow date arithmetic
_EARLY_HOUR = re.compile(r"0?\d(?:[:.]\d\d)? ?a")
_NUMERIC_KINDS = frozenset({"numeric", "day_first", "ordinal", "iso"})  # often match non-dates


class _DateMention(NamedTuple):
    """A date phrase and its context. In "Ana, can you call me today", `clause` is " call me "."""

    phrase: DatePhrase
    text_before: str
    text_after: str
    request: re.Match[str] | None  # the last request expression before the phrase
    clause: str

    def has_prefix(self, pattern: re.Pattern[str]) -> bool:
        search_start = len(self.text_before) - _MAX_PREFIX_CHARACTERS
        return bool(pattern.search(self.text_before, search_start))

    def has_suffix(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.text_after))


def extract_due_date(sentence: str, sent: date) -> date | None:
    """Return the due date in `sentence`, which is never before `sent`.

    Return None if the date is uncertain, because a wrong date is worse than none.
    """
    text = " ".join(remove_struck_text(sentence).lower().replace("’", "'").replace("*", "").split())
    phrases = find_date_phrases(text)
    if not phrases or sent.year not in _SUPPORTED_YEARS:
        return None
    mentions = list(filter(_is_single_date, (_build_mention(text, phrase) for phrase in phrases)))
    day_mentions = [mention for mention in mentions if not mention.phrase.is_time_of_day]
    # A direct request takes precedence: "I must file on Friday, so please sign by Wednesday".
    direct = [mention for mention in day_mentions if mention.request and mention.request["direct"]]
    for group in (direct, [mention for mention in day_mentions if mention not in direct]):
        for predicate in (_is_deadline, _is_action_date):
            if mention := next(filter(predicate, group), None):
                return _resolve_due_date(mention, sent)
    # "By 3 pm" means the sent date, unless the sentence mentions a later one.
    is_same_day = all(
        resolve_date(mention.phrase, sent) in (None, sent) for mention in day_mentions
    )
    deadlines = filter(_is_deadline, mentions)
    return sent if is_same_day and not all(map(_is_early_hour, deadlines)) else None


def _is_early_hour(mention: _DateMention) -> bool:
    """Return whether `mention` has a time such as 8 am, which is as likely to mean tomorrow."""
    return bool(_EARLY_HOUR.match(mention.phrase.components.get("clock_time", "")))


def _build_mention(text: str, phrase: DatePhrase) -> _DateMention:
    context_start = max(0, phrase.start - _CONTEXT_CHARACTERS)
    text_before = patterns.PARENTHETICAL.sub("", text[context_start : phrase.start])
    text_after = text[phrase.end : phrase.end + _CONTEXT_CHARACTERS]
    *_, request = None, *patterns.REQUEST.finditer(text_before)
    clause = text_before[request.end() :] if request else patterns.PREAMBLE.sub("", text_before)
    return _DateMention(phrase, text_before, text_after, request, clause)


def _is_single_date(mention: _DateMention) -> bool:
    """Reject ranges, recurrences, fractions and dates that are relative to another date."""
    kinds = mention.phrase.components.keys()
    if "duration" in kinds and mention.has_suffix(patterns.OTHER_ORIGIN_SUFFIX):
        return False
    if (
        kinds == {"weekday"}
        and mention.text_before.endswith(" the ")
        and mention.has_suffix(patterns.RELATIVE_WEEKDAY_SUFFIX)
    ):
        return False
    if kinds == {"numeric"} and (
        mention.has_suffix(patterns.QUANTITY_SUFFIX) or mention.has_prefix(patterns.SCALING_PREFIX)
    ):
        return False
    return not (
        mention.has_suffix(patterns.NOT_SINGLE_DATE_SUFFIX)
        or mention.has_prefix(patterns.OTHER_DATE_PREFIX)
    )


def _is_deadline(mention: _DateMention) -> bool:
    """Return whether `mention` is a current deadline for the recipient."""
    if not _has_deadline_cue(mention) or patterns.NO_RESPONSE_CONDITION.search(mention.text_before):
        return False
    clause = patterns.CLAUSE_BOUNDARY.split(mention.clause)[-1]
    verb_phrase = clause.rpartition(" and ")[2]
    # After a request, a past tense applies only if it is next to the date: "was due on Friday".
    tense_context = " ".join(verb_phrase.split()[-3:]) if mention.request else verb_phrase
    return not (
        patterns.PAST_TENSE.search(tense_context)
        or patterns.PROHIBITION.search(verb_phrase)
        or patterns.NON_RECIPIENT_PLAN.search(patterns.OBJECT_RELATIVE_CLAUSE.sub("", clause))
    )


def _has_deadline_cue(mention: _DateMention) -> bool:
    if mention.has_prefix(patterns.DEADLINE_PREFIX) or mention.has_suffix(patterns.DEADLINE_SUFFIX):
        return True
    first_component = next(iter(mention.phrase.components.values()))
    return bool(patterns.IMPLICIT_DEADLINE.match(first_component)) and not _is_modifier(mention)


def _is_action_date(mention: _DateMention) -> bool:
    """Return whether `mention` is the date of the requested action: "call me tomorrow"."""
    if mention.has_suffix(patterns.AVAILABILITY_SUFFIX):
        return True
    is_numeric = mention.phrase.components.keys() <= _NUMERIC_KINDS
    if is_numeric and not mention.has_prefix(patterns.ON_PREFIX):
        return False
    if patterns.SENTENCE_OPENING.fullmatch(mention.text_before):
        return mention.has_suffix(patterns.REQUEST_SUFFIX)
    if not mention.request and patterns.REQUEST.search(mention.text_after):
        return False  # a date before the request is background information
    clause = mention.clause
    if len(clause) > _MAX_CLAUSE_CHARACTERS or patterns.NON_RECIPIENT_PLAN.search(clause):
        return False
    action = patterns.ACTION_CONJUNCTION.split(clause)[-1]
    if patterns.INFORMATIVE_VERB.match(action) or patterns.DIGRESSION.search(action):
        return False
    return _is_event_date(mention) or not _is_modifier(mention)


def _is_event_date(mention: _DateMention) -> bool:
    """Return whether `mention` dates a booking, or an event that the request is for.

    An example of the latter is "bring it to Friday's meeting".
    """
    if mention.has_suffix(patterns.EVENT_SUFFIX):
        return mention.has_prefix(patterns.EVENT_PURPOSE_PREFIX)
    is_possessive = mention.text_after.startswith("'s")
    return not is_possessive and bool(patterns.BOOKING_PREFIX.search(mention.clause))


def _is_modifier(mention: _DateMention) -> bool:
    """Return whether `mention` modifies something other than the action: "Friday's figures"."""
    if mention.has_suffix(patterns.NOUN_SUFFIX):
        return True
    # In "after 4 pm tomorrow", "after" governs the time and not the date.
    first_kind = next(iter(mention.phrase.components))
    if first_kind == "clock_time" and mention.has_prefix(patterns.TIME_RANGE_PREFIX):
        return False
    return mention.has_prefix(patterns.MODIFIER_PREFIX)


def _resolve_due_date(mention: _DateMention, sent: date) -> date | None:
    """Resolve the phrase of `mention`, treating "before next week" as the end of this week."""
    resolved = resolve_date(mention.phrase, sent)
    is_next_week = mention.phrase.components == {"week": "next week"}
    if resolved and is_next_week and mention.text_before.endswith("before "):
        return max(sent, resolved - timedelta(weeks=1))
    return resolved
