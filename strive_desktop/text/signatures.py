"""Detection of signatures. The sign-off and name above a signature remain authored text."""

import re

from strive_desktop.mail.message import Span

POSTSCRIPT = r"(?i:p\.? ?(?:p\.? ?)?s\b|btw\b|n\.?b\b|(?:oh|also|by the way)\b|one more thing)"
_REQUEST = (
    r"(?i:\b(?=[bcdklmnprw])(?:(?:please|pls|kindly)(?! (?:note|consider|visit|excuse|forgive))"
    r"|(?:can|could|would|will) (?:you|we|someone)|let (?:me|us) know|need (?:you|your|this|it)"
    r"|do(?:n['’]t| not) forget|remember to|make sure|bitte|merci de|por favor"
    r"|by (?:[a-z]{3,6}day|tomorrow|eod))\b"
    r"|^\W*+(?:send|sign|review|approve|confirm|reply|forward|bring|submit|pay|rsvp|remind"
    r"|call(?! us| cent)|tell me|(?:action|reminder|to ?do|deadline) ?:)\s)"
)

_DEVICE = (
    r"(?:i(?:phone|pad|pod|os)|android|blackberry|galaxy|samsung|pixel|huawei|outlook|gmail|yahoo"
    r"|windows|mobil|móvil|celular|phone|tablet|cell\b|mail\b|mailbox|superhuman|spark)"
)
_SENT_FROM = (
    r"(?:sent (?:from|via|with|using|by)|envoyé (?:de|depuis|à partir)|enviado (?:desde|do|de)"
    r"|inviato da|verzonden (?:met|vanaf|vanuit)|verstuurd vanaf|sendt fra|skickat från|wysłane z"
    r"|lähetetty|odesláno z|отправлено (?:с|из)|gesendet (?:von|mit)"
    r"|(?:diese nachricht wurde )?von meinem)"
)
_TAGLINE_PATTERNS = (
    rf"{_SENT_FROM}(?: [^\s.,]++){{0,4}}? [^\s.,]{{0,12}}?{_DEVICE}[^\s.,]*+"
    r"(?: (?!and\b|but\b|so\b|please|can\b|could)[^\s.,?]++|\.(?=\w)\S++){0,6}+",
    r"sent from my(?: [\w-]++){1,3}+",
    r"sent from my [\w&-]++, samsung galaxy \w++|sent from the (?:all )?new aol app for \w++",
    r"yahoo mail: search, organi[sz]e, conquer|outlook für \w++ herunterladen",
    rf"{_DEVICE}['’]\w++ gönderildi|나의 \w++ 보냄",
    rf"from my {_DEVICE}[ \d]{{0,4}}",
    r"(?:\w++ )?(?:from|via) mobile",
    r"(?:get|obtener|obter|télécharger|scarica) \[?outlook (?:for|para|pour|per) \S++"
    r"(?: [(<]\S++)?",
    r"(?:從我的|从我的|发自我的) ?\w{1,10}(?: \w\w)?|iphoneから送信|ᐧ",
)
_TYPO_APOLOGY = r"[.,;: -]{1,4}(?:so )?(?:please )?(?:excuse|forgive|pardon|sorry)[^\n.?]{0,40}"
# A lower-case line is more likely the rest of a wrapped sentence: "can it be\nsent by mail".
_TAGLINE = re.compile(
    r"\n(?:--\n)?[ \t*]*+(?:[(<]++|(?=[A-Z]|[^\0-~]|sent from my|iPhone))(?=.{1,120}+$)"
    rf"(?i:(?:{'|'.join(_TAGLINE_PATTERNS)})(?:{_TYPO_APOLOGY})?)[ \t.)>*]*+$",
    re.MULTILINE,
)

_DELIMITER = re.compile(r"\n--([ \xa0]?)$", re.MULTILINE)
_PARAGRAPH = re.compile(r"(?:\n[ \t\xa0]*+\S.*+)++")
_REQUEST_OR_POSTSCRIPT = re.compile(rf"{_REQUEST}|^[ \t(*]*+{POSTSCRIPT}", re.MULTILINE)
_QUESTION = re.compile(r"\?(?!\S)")
_PROSE_SENTENCE = re.compile(r"\n[^\n]*(?<!\S)[a-z']++ [a-z']++ [^\n]*+(?<=[.!])")

_PROSE_WORDS = re.compile(
    r" (?:(?!of |and |for |the )[a-z']++,? [a-z]|(?:me|you|by|due)\b|[a-z]++[.!]$)"
)
_INTRODUCTORY_ENDING = re.compile(r"(?::| to| at| is| are| with)$")
_PHONE_OR_EMAIL = re.compile(
    r"[\d+@](?:(?<=\d)[\d)](?:[-. ]{1,2}\d{3,4}[-. ]?\d{3}|(?: \d\d){4})|"
    r"(?<=\+)[\d ()-]{9}|(?<=\w@)\w)"
)
_PERSON_NAME = re.compile(
    r"\*?(?:[^\W\da-z_][^\W\d_]{0,19}+[-.'’, ]{0,2}+(?:(?:van|von|de|der) )?){2,5}+\*?(?: \| .*)?"
)
_SIGN_OFF = re.compile(
    r"(?i:(?:(?:many|best|kind|warm|with|all the|thanks (?:and|&)) )*"
    r"(?:thanks|thank you|thx|regards|cheers|sincerely|best|wishes|yours|cordialement|saludos"
    r"|(?:viele|beste|mit freundlichen) grü\w+)(?: again| so much)?)\W{0,3}"
)

_MAX_SIGNATURE_CHARACTERS = 2000
_MAX_PARAGRAPH_CHARACTERS = 600
_MAX_CONTACT_BLOCK_CHARACTERS = 900
_MAX_CONTACT_LINE_CHARACTERS = 90


def find_signatures(text: str) -> list[Span]:
    """Return the signatures of `text`, in order. `text` must contain no quotations."""
    # In `padded_text`, the newline before a line has the offset that the line has in `text`.
    padded_text = "\n" + text
    block = _find_delimited_signature(padded_text) or _find_contact_block(text)
    search_end = block.start if block else len(padded_text)
    spans = [match.span() for match in _TAGLINE.finditer(padded_text, 0, search_end)]
    if block:
        spans.append(block)
    return [Span(start, min(end, len(text))) for start, end in spans]


def _find_delimited_signature(padded_text: str) -> Span | None:
    """Return the span from a "-- " line to the end, or to where the authored text resumes."""
    delimiter = _DELIMITER.search(padded_text)
    if not delimiter:
        return None
    start, delimiter_end = delimiter.span()
    end = delimiter_end + _MAX_SIGNATURE_CHARACTERS
    for index, paragraph in enumerate(_PARAGRAPH.finditer(padded_text, delimiter_end, end)):
        paragraph_text = paragraph[0]
        resumption = _REQUEST_OR_POSTSCRIPT.search(paragraph_text)
        # People also type "--" as a divider; only mail clients add the trailing space.
        is_certain = index == 0 and delimiter[1]
        if len(paragraph_text) > _MAX_PARAGRAPH_CHARACTERS or (
            not is_certain
            and (
                resumption
                or _QUESTION.search(paragraph_text)
                or _PROSE_SENTENCE.match(paragraph_text)
            )
        ):
            return Span(start, paragraph.start()) if index else None
        if resumption:
            return Span(start, paragraph.start() + paragraph_text.rfind("\n", 0, resumption.end()))
    return Span(start, end) if end >= len(padded_text) else None


def _find_contact_block(text: str) -> Span | None:
    """Return a trailing block of name, title, telephone and address that has no delimiter."""
    line_start = len(text) + 1
    # The scan runs upwards, so the last two hold the starts of the nearest non-blank lines below.
    block_start = second_line_below = first_line_below = None
    has_contact = False
    for raw_line in reversed(text[-_MAX_CONTACT_BLOCK_CHARACTERS:].split("\n")):
        line_start -= len(raw_line) + 1
        if not (line := raw_line.strip()):
            continue
        if len(line) > _MAX_CONTACT_LINE_CHARACTERS:
            break
        if _SIGN_OFF.fullmatch(line):
            block_start = second_line_below  # the first is the sender's name
            break
        if line[-1] in "?:" or _PROSE_WORDS.search(line):
            if _INTRODUCTORY_ENDING.search(line) and block_start == first_line_below:
                block_start = None  # the contact details are message content
            break
        if has_contact:
            second_line_below = first_line_below
            block_start = line_start if _PERSON_NAME.fullmatch(line) else block_start
        has_contact = has_contact or bool(_PHONE_OR_EMAIL.search(line))
        first_line_below = line_start
    # A block at offset 0 is the whole message, not a signature.
    if (
        block_start
        and text[block_start - 1] == "\n"
        and not _REQUEST_OR_POSTSCRIPT.search(text, block_start)
    ):
        return Span(block_start, len(text))
    return None
