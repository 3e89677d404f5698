"""Detection of English date phrases, such as "next Friday" or "5 pm on March 3rd"."""

import re
from typing import NamedTuple

MONTH_ABBREVIATIONS = [
    "jan",
    "feb",
    "mar",
    "apr",
    "may",
    "jun",
    "jul",
    "aug",
    "sep",
    "oct",
    "nov",
    "dec",
]
WEEKDAY_ABBREVIATIONS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
NUMBER_WORDS = {
    "a": 1, "an": 1, "the": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6,
    "seven": 7, "eight": 8, "nine": 9, "ten": 10, "twelve": 12, "fourteen": 14, "fifteen": 15,
    "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90,
}  # fmt: skip

MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_WEEKDAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri"
    r"|(?:sat|sun)(?! (?!at |by |morning|night|afternoon|evening)[a-z]))\b(?!\.com)"
)
_DAY_OF_MONTH = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?: ?,? (?:19|20)\d\d\b(?! ?(?:h|hrs)\b))?"
_COUNT = rf"(?:(?:\d\d?(?:[-–]| to ))?\d{{1,3}}|(?:{'|'.join(NUMBER_WORDS)})(?: \(\d\d?\))?)"
_UNIT = r"(?:business |working |calendar )?(?:hour|hr|day|week|fortnight|month)s?"
_PERIOD = r"(?:week|month|quarter|year)"
_CLOCK_TIME = (
    r"(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]\.?m\b\.?|o'clock)|\d\d?:\d\d(?:lt)?|(?:12 )?noon"
    r"|midday|midnight)"
)
_TIME_ZONE = (
    r"(?: \(?(?:[ecmp][sd]?t|utc|gmt|bst|ces?t|(?:\w+ )?time|eastern|central|pacific)\b\)?)?"
)

_PATTERNS_BY_KIND = {
    "end_of_day": r"eod|cob|eob|cop|(?:end|close) of (?:the )?(?:(?:business |work ?|working )?day"
    r"|business|play)"
    r"|end(?= of (?:to|\w+day))|day'?s end",
    "clock_time": rf"(?:(?:\d\d?(?::\d\d)?|{_CLOCK_TIME}) ?(?:[-–]|to) ?)?"
    rf"{_CLOCK_TIME}{_TIME_ZONE}|lunch ?time",
    "period_end": rf"eo[wmqy]|end of q[1-4]|end of (?:the |this |next )?(?:work ?)?{_PERIOD}"
    rf"|{_PERIOD}(?:'s)?[- ]end|end of {MONTH_NAME}(?!\.? {_DAY_OF_MONTH}\b){_YEAR}"
    r"|(?:(?<=by the )|(?<=before the ))weekend",
    "period_start": rf"(?:start of|beginning of|first thing) (?:next week|next month|{MONTH_NAME})",
    "vague": r"(?:early|mid|middle of)[ -](?:this |next )week",
    "week": r"(?:this|next) week(?:end)?|this month",
    "today": r"today|tonight|tonite|this (?:morning|afternoon|evening)",
    "tomorrow": r"(?:day after )?(?:tomm?orr?ow|tmrw?)",
    "morning": r"(?:first thing )?in the morning",
    "weekday": rf"(?:this coming |this |next |coming )?{_WEEKDAY}",
    "duration": rf"(?:within|in) (?:the next )?{_COUNT} {_UNIT}"
    rf"|(?:within|in) the next {_UNIT}(?<!s)"
    rf"|within \d\d ?h(?:rs)?|{_COUNT} {_UNIT} from (?:now|today)",
    "iso": r"20\d\d[-/]\d\d[-/]\d\d",
    "numeric": r"\d\d?/\d\d?(?:/(?:\d{4}|\d\d))?|\d\d?-\d\d?-(?:\d{4}|\d\d)|\d\d?\.\d\d?\.20\d\d",
    "month_first": rf"(?<!you )(?<!we )(?<! i ){MONTH_NAME}\.? ?(?:the )?{_DAY_OF_MONTH}"
    rf"(?!:\d|[,.]\d{{3}}\b| ?[ap]m){_YEAR}",
    "day_first": rf"{_DAY_OF_MONTH}-{MONTH_NAME}-(?:20)?\d\d"
    rf"|(?:{_DAY_OF_MONTH}(?: of |[ -])?|first of ){MONTH_NAME}"
    rf"(?!(?<=may) (?:be|have|not|also|need|i|we)\b){_YEAR}",
    "ordinal": r"[0-3]?\d(?:st|nd|rd|th)(?: of (?:the|this|next) month"
    r"|(?! (?!(?:at|so|if|and|or|to|for|as|in|with|by|because|but|please|thanks|is)\b)[a-z]))",
}  # fmt: skip
_TIME_OF_DAY_KINDS = frozenset({"clock_time", "end_of_day"})
# Every component starts with one of these. The look-ahead avoids trying each kind at each word.
_COMPONENT_PREFIX = "|".join(
    MONTH_ABBREVIATIONS + WEEKDAY_ABBREVIATIONS + [f"{number} " for number in NUMBER_WORDS]
) + (
    r"|\d|beginning|close|co[bmp]|day|early|end|eo|first|in |lunch|mid|next|noon|quarter|start"
    r"|this|tmr|to[dmn]|week|within|year"
)
_COMPONENT = re.compile(
    rf"(?<![\w/.$#:-])(?={_COMPONENT_PREFIX})(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS_BY_KIND.items())
    + r")(?![\w/%]|\.\d)"
)
_CONNECTOR = re.compile(
    r"\.?(?: (?:morning|afternoon|evening|night))?[ ,(-]{0,4}(?:(?:on|at|of|@|(?P<deadline>by"
    r"|before)) )?(?:the )?"
)
_ALTERNATIVE_CONNECTOR = re.compile(
    r"(?: \w+)?,? or (?:(?:by|on|early|late|sometime|first thing|the|morning) )*"
)


class DatePhrase(NamedTuple):
    """Adjacent components that specify one date, such as "5 pm on Friday, March 3rd"."""

    start: int
    end: int
    components: dict[str, str]  # matched text by key of `_PATTERNS_BY_KIND`, in text order

    @property
    def is_time_of_day(self) -> bool:
        return self.components.keys() <= _TIME_OF_DAY_KINDS


def find_date_phrases(sentence: str) -> list[DatePhrase]:
    """Return the date phrases of `sentence`, which must be lower-case and single-spaced."""
    phrases: list[DatePhrase] = []
    for match in _COMPONENT.finditer(sentence):
        start, components = match.start(), {match.lastgroup or "": match[0]}
        connector = phrases and _CONNECTOR.fullmatch(sentence, phrases[-1].end, start)
        # "Monday by noon" is one phrase, and "Monday by Friday" is two.
        if connector and (not connector["deadline"] or match.lastgroup in _TIME_OF_DAY_KINDS):
            start, _, previous_components = phrases.pop()
            components = previous_components | components
        phrases.append(DatePhrase(start, match.end(), components))
    return _merge_alternatives(sentence, phrases)


def _merge_alternatives(sentence: str, phrases: list[DatePhrase]) -> list[DatePhrase]:
    """Merge "Monday or Tuesday" into one phrase with the components of the last alternative."""
    merged: list[DatePhrase] = []
    for phrase in phrases:
        is_alternative = merged and _ALTERNATIVE_CONNECTOR.fullmatch(
            sentence, merged[-1].end, phrase.start
        )
        merged.append(phrase._replace(start=merged.pop().start) if is_alternative else phrase)
    return merged
