"""Regexes for the English context that distinguishes a deadline from other dates.

The patterns match lower-case, single-spaced text. A `*_PREFIX` pattern matches the text that ends
at a date phrase, and a `*_SUFFIX` pattern the text that starts directly after it.
"""

import re

_DETERMINER = r"(?:the|our|my|your|their)"
_EVENT_NOUN = (
    r"(?:meeting|mtg|call|conference|review|summit|event|party|session|workshop|trip|visit"
    r"|interview|demo|launch|presentation|class|lesson|hearing|stand-?up|sync|lunch|dinner)\b"
)
_PART_OF_DAY = r"(?: morning| afternoon| evening)?"
_EVENT_PHRASE = rf"{_DETERMINER}(?: \S+){{0,3}} {_EVENT_NOUN}(?: on)?"
_ACTION_VERB = (
    r"(?:join|send|call|reply|respond|confirm|return|bring|get|give|tell|submit|sign|pay|come"
    r"|e-?mail|upload|complete|review|approve|fill|add|update|share|forward|check|comment)\b"
)

# Requests

_DIRECT_REQUEST = (
    r"(?:please|pls|plz|kindly)(?![.?!]*$|[.?!,]* thank)|(?:can|could|would|will) (?:you|someone)"
    r"|are you|you (?:should|could|must)|you(?:'ll| will)? (?:have|need) to|remember to|forget to"
    r"|(?<!will )(?<!'ll )(?<!me to )(?:let (?:me|us) know|make sure|be sure)"
    rf"|so(?= {_ACTION_VERB})"
    rf"|(?<=, )so(?! (?:i|we|you|he|she|they|it|an?|that|this|there|{_DETERMINER})\b)"
)
_INDIRECT_REQUEST = (
    r"(?:can|could|shall) we|let'?s|must|(?<!what we )(?<!no )(?<!not )(?<!n't )needs?"
    r"|(?:i|we)(?:'d| would| should) (?:like|love|appreciate|be grateful)"
)
REQUEST = re.compile(rf"\b(?:(?P<direct>{_DIRECT_REQUEST})|{_INDIRECT_REQUEST})\b")

# Text before the date phrase

DEADLINE_PREFIX = re.compile(
    r"\b(?:by|within|later than|nlt|latest|first thing|between (?:now|today) and"
    r"|(?<!days )(?<!weeks )(?:before|prior to|ahead of|in (?:time|preparation) for)"
    rf"(?: {_DETERMINER}(?: \S+){{0,3}}| (?:(?:you|i|we) )?(?:leav|go|head)\w*(?: \w+){{0,3}})?"
    r"|due(?: back| in| for \w+)?|expires?|closes|(?:have|got|due|open) (?:until|till)|deadline"
    r"|(?:deadline|due date|last day|cut-? ?off)(?: [^,;]{1,50})?(?: is(?: now)?| of|:|ed to)"
    r")(?: ?[:-])?(?: (?:on|at|this|the|around|about|early|late|say|first thing|\d\d?"
    r"|(?:morning|afternoon|evening|night) of))* $"
)
# Matches the phrase itself, which needs no prefix to be a deadline.
IMPLICIT_DEADLINE = re.compile(r"eo[dwmb]|cob|within")
# The date modifies something other than the action: "the figures for Friday".
MODIFIER_PREFIX = re.compile(
    r"(?:\b(?:of|for|from|since|dated|effective|ending|ended|beginning|starting|after|before"
    r"|through|thru|until|till|to|every|each|last|past|not|(?<!how )about|regarding|re|between"
    rf"|and|than|just like|{_DETERMINER}|these|a|an|first|third|happy|good|black|in|with|per)"
    r"(?<!on the)(?<!at the)(?: the)?"
    r"|\b(?:starting|beginning|effective) on(?: the)?|'s|[-–]"
    rf"|\b(?:for|from|regarding|about) {_EVENT_PHRASE}"
    r") $|\($"
)
ON_PREFIX = re.compile(r"\bon (?:the )?$")
OTHER_DATE_PREFIX = re.compile(r"\b(?:(?:a|one|two|\d) weeks? on|following|no longer|not before) $")
TIME_RANGE_PREFIX = re.compile(r"\b(?:from|after|between) $")
SCALING_PREFIX = re.compile(
    r"\b(?:cut|reduc|increas|rais|lower|multipl|divid|scal|shrink)[^,;]* by $"
)
EVENT_PURPOSE_PREFIX = re.compile(
    r"\b(?:for|at|during|attend|join|make|cover|run|(?:bring|come)\b[^,;]* to)"
    rf"(?: {_DETERMINER})? $"
)
BOOKING_PREFIX = re.compile(
    r"(?:\b(?:(?:re)?schedule|book|set (?:\w+ )?up|arrange|reserve|move|push|ready|attend|join"
    r"|calendars?|rsvp)\b[^,;]*|^ (?:it|this|that|them|these)) (?:for|to)(?: the)? $"
    rf"|\b(?:prepare|provide|bring|print|ready|join|available|free)\b[^,;]* for {_EVENT_PHRASE} $"
)
SENTENCE_OPENING = re.compile(
    r"(?:[\w.]+[,:] |(?:also|so|and|either|on|sometime|at some point|later) ){0,3}"
)
# "If you have not heard by Friday, call me" gives a start date, not a deadline.
NO_RESPONSE_CONDITION = re.compile(
    r"\bif you\b[^,;]*(?:not|n't) (?:\S+ )?(?:hear|receiv|get\b|been)[^,;]*$"
)

# Text after the date phrase

DEADLINE_SUFFIX = re.compile(
    r"\)?,? (?:at the (?:very )?latest|(?:is (?:the|our) )?deadline"
    r"|is (?:the|your) (?:last|final) (?:day|chance))\b"
)
AVAILABILITY_SUFFIX = re.compile(
    rf"{_PART_OF_DAY} (?:would |will )?"
    r"(?:work(?:s| for| best|\?)|suits?\b|(?:be )?(?:ok|okay|alright|convenient)\b)"
)
NOT_SINGLE_DATE_SUFFIX = re.compile(
    r"s\b| ?[-–] ?\d\d?\b(?![:.]\d| ?[ap]\.?m)"
    r"| (?:through|thru|onwards?|ago|each|every|weekly|after next|or early next)\b"
    r"|[-–][a-z]+day| (?:week|daily|or two|on [a-z]+days)\b"
    r"|(?: on)? the (?:next |same |following |previous )?(?:day|night)\b"
)
RELATIVE_WEEKDAY_SUFFIX = re.compile(
    r" (?:before|after|following|prior)\b"
)  # "the Monday after Easter"
# The duration does not start at the sent date: "within 30 days of delivery".
OTHER_ORIGIN_SUFFIX = re.compile(
    r" (?:of|after|from|before|prior|following)\b"
    r"(?! now| today"
    r"| (?:the date of |receiving |receipt of )?this (?:e-?mail|message|notice|letter))"
)
QUANTITY_SUFFIX = re.compile(
    r" (?:of|an?|(?:day|hour|hr|inch|mile|cup|page|point|percent|time)s?)\b"
)
NOUN_SUFFIX = re.compile(r"'s| (?:report|numbers|figures|data|results|prices|positions|balance)")
EVENT_SUFFIX = re.compile(rf"(?:'s)?(?: (?!for |to |and |so )[\w:-]+){{0,2}} {_EVENT_NOUN}")
REQUEST_SUFFIX = re.compile(rf"{_PART_OF_DAY},? (?:please|(?:(?:i|we|you) )?{REQUEST.pattern})")

# Text between the request and the date phrase

# Removed before matching. "So that I can file it by Friday" is also a deadline for the recipient,
# although "I can file it by Friday" is not.
PARENTHETICAL = re.compile(
    r" \([^()]*\)| (?:if (?:possible|we can|we could)|what you think"
    r"|so (?:that )?\w+ (?:can|may))\b"
)
PREAMBLE = re.compile(r"^.*(?:, so|;) |^(?:if|when|once)\b[^,]*, ")
CLAUSE_BOUNDARY = re.compile(r"[,;] | but | (?:if|that)(?= you )")
ACTION_CONJUNCTION = re.compile(rf" and(?= {_ACTION_VERB})")
INFORMATIVE_VERB = re.compile(
    r" ?,? (?:(?:(?:make|take) (?:a )?)?note\b(?!.*calendar)|"
    r"find(?! (?:\w+ )?(?:time|slot|room|hour|out)\b)"
    r"|see(?! me| us| if)|refer|disregard|expect|(?:keep|bear) in mind|join (?:me|us) in \w+ing"
    r"|be (?:informed|advised|aware|reminded))\b"
)
PAST_TENSE = re.compile(r"\b(?:was|were|had|did|didn't|(?<!has )been|supposed|missed)\b")
PROHIBITION = re.compile(
    r"\b(?:do not|don't|no need|never)\b(?! forget| hesitate| miss| hear|.* later than)"
)
NON_RECIPIENT_PLAN = re.compile(
    r"\b(?:(?:i|he|she|they|we)(?:'ll|'m|'re| am| are| can| plan| hope| should| leave)"
    r"(?! (?:be )?(?:expect|looking for|asking|hoping you|you))"
    r"|(?<!you )will(?! expire| be due)|(?:is|are) going to"
    r"|(?:is|are|be) (?:out|away|off|back|closed|leaving)(?!(?: \w+)? by $)"
    r"|(?:will|'ll) (?:receive|hear)|should arrive|thanks? (?:you )?for)\b"
)
# In "mark anything we can cancel by Friday", "we can" starts a relative clause, not a plan.
OBJECT_RELATIVE_CLAUSE = re.compile(
    r"(?:^ ?| and )(?:send|bring|list|mark|flag|pick|choose|add|remove|sign|review|approve"
    r"|check|share|forward|upload|return|submit)(?: me| us)? "
    r"(?:(?:anything|everything|whatever|those|(?:any|every) \w+)(?: that| which)?"
    r"|(?:all )?the \w+(?: which)?)"
    r"(?: (?:i|we|he|she|they)\b|(?:(?<=that)|(?<=which)) will\b)(?: will\b)?"
)
_COMPLETED_ACTION = (
    r"(?<!be )(?:sent|made|gave|got|wrote|spoke|met|said|told|left|came|took|saw"
    r"|(?:discuss|mention|receiv|request|provid|promis|talk|call|ask|email|fil|serv|issu|post|book"
    r"|submitt|shar|agre|plac|enter|creat|rais|report|forward|present|publish|happen)ed(?! to))"
    r"|(?:i|we|you|they|he|she)(?: have|'ve)? (?!need|wanted)\w+ed"
)
_SUBORDINATOR = (
    r"(?<!do )so|(?<!soon )as(?! soon| an? | well)|and i|when (?:i|you receive)|know that|since"
    r"|because|through|otherwise|assuming|but|which|who|that (?:is|are|will)|what(?! time)"
    r"|whether|where|why|how(?! about)"
    r"|if(?! you(?:'re| are| can| have (?:some |any )?time))"
)
_COURTESY = r"(?<!i )(?<!to )see you|hope you(?:'re| are)"
DIGRESSION = re.compile(
    rf"\b(?:{_COMPLETED_ACTION}|{_SUBORDINATOR}|{_COURTESY})\b"
    rf"|; |{PAST_TENSE.pattern}|{PROHIBITION.pattern}"
)
