"""Detection of server-added text: disclaimers, warnings, list footers and advertisements.

Footers contain imperatives ("please notify the sender") that would otherwise rank as requests.
Each pattern is keyed by a literal keyword that it contains, because a substring search is many
times cheaper than trying the pattern at every offset. Patterns match lower-case text.
"""

import re
from collections.abc import Iterator

from strive_desktop.mail.message import Span
from strive_desktop.text.sentences import find_sentence_spans
from strive_desktop.text.signatures import POSTSCRIPT

_MAIL_NOUN = r"(?:e-?mail|message|communication|transmission|mailing|newsletter|notification)"
_HORIZONTAL_RULE = r"^[-_*=]{20,}+ *+\n"

# Each pattern matches a complete footer of whole lines.
_BLOCK_PATTERNS = {
    "listinfo": rf"(?:{_HORIZONTAL_RULE}.*mailing list.*+\n(?:\S*+ *+\n)?)?"
    r"^http\S*/listinfo/\S++ *+$",
    "mailing list --": rf"(?:{_HORIZONTAL_RULE})?^.* mailing list -- \S++(?=\nto unsubscribe)",
    "/d/msgid/": r"^to view this discussion(?: on the web)?,? visit\s++\S++",
    "it on github": r"(?:^— *+\n)?^reply to this email directly.*+"
    r"(?:\n++(?:https://github|you are receiving this|message id: ).*+)*+",
    "often get email": r"^.{0,50}don['’]t often get email from \S++\s++learn\s++why\s++this\s++is"
    r"\s++important(?: at)?(?:\s?<?http\S++)?(?: ?\])?",
    "pfptbanner": r"^\w++(?<=pfptbannerstart)(?:\n.*+){1,20}?\n\w++(?<=pfptbannerend)",
    "above this line": r"^\W{0,9}(?:please )?(?:(?:type|write) your )?reply above this line"
    r"[^\w\n]*+$",
    "sponsor": rf"(?:{_HORIZONTAL_RULE})?"
    r"^(?:this sf\.net email is sponsored by|-++ yahoo! groups sponsor)"
    r".*+(?:\n[^\n_].*+){0,6}",
    "yahoo!": rf"(?:{_HORIZONTAL_RULE})?^(?:do you yahoo!\?(?:\n.++){{0,3}}"
    r"|your use of yahoo! groups.*+)",
    "msn": rf"{_HORIZONTAL_RULE}(?:get|join|send|chat|msn)\b.*\n?.{{0,60}}"
    r"\.(?:msn|hotmail)\.com\S*+",
    "begin pgp": r"^-----begin pgp (?:signed message-----(?:\nhash: .*+)?"
    r"|signature-----(?:\n.*+){1,20}?\n-----end pgp signature-----)",
}
# Phrases that no person would type in a message. A space matches any white space.
_BOILERPLATE_PATTERNS = {
    "intended": r"(?:are not|other than|use by|use of) (?:the|an|its) intended "
    r"(?:recipient|addressee)"
    r"|intended (?:only |solely |exclusively )?for the (?:\w+ ){0,4}use of the "
    r"(?:indiv|person|addr|recip|named|intended)"
    r"|is confidential and (?:is )?intended (?:only |solely )?for the (?:recip|addr|named)"
    r"|intended (?:only|solely|exclusively) for the (?:named|indiv|person|addressee|recip)",
    "receiv": rf"if you (?:have )?received? this (?:\w+ )?(?:{_MAIL_NOUN} )?(?:in error|by mistake)"
    r"|you(?: are|['’]re| have)? receiv(?:ing|ed) (?:this|these) (?:[\w-]+ ){0,3}because "
    r"(?:\S+ ){0,7}(?:subscri|signed|regist|opted|member|joined|mentioned|commented|authored|watch)"
    r"|(?:if you (?:\w+ ){0,3}(?:(?:longer|not|don['’]t) (?:wish|want) to|(?:prefer"
    r"|rather) not(?: to)?)"
    rf" receive|to stop receiving) (?:\w+ ){{0,3}}(?:{_MAIL_NOUN}|offer|update)",
    "confidential": r"may (?:also )?(?:contain|be) (?:[\w,/]+ ){0,4}"
    r"(?:confidential,? (?:and|or|and/or) (?:\w+ )?(?:privil|propri)"
    r"|(?:privileged|proprietary),? (?:and |or |and/or )?confidential)"
    rf"|this {_MAIL_NOUN},? \(?(?:and|including) (?:any|all|its) (?:attach"
    rf"|files)[^.?]{{0,60}}confidential"
    r"(?! ?[,;-] (?:so|please))"
    r"|confidentiality (?:notice|note|statement):|is confidential and may (?:also )?be "
    r"(?:\w+ )?privil",
    "subscri": r"(?:^|[.*|:-] |here |you (?:\w+ ){0,2}(?:wish|like|want) )to (?:subscribe or )?"
    r"unsubscribe(?! me| us)(?![^.\n]{0,80}\?(?!\S))"
    r"|^\W{0,9}unsubscribe(?: here| from \w+ \w+)?\W{0,3}(?:[|<]|http)"
    r"|[|·•] unsubscribe|unsubscribe [|·•]|you (?:can|may) (?:also )?unsubscribe"
    r"|you are (?:currently )?subscribed (?:to \S+ )?as|un/subscription",
    "reserved": r"(?:©|\(c\)|copyright)[^\n]{0,90}all rights reserved",
    "printing": r"consider the environment before printing",
    "outside": rf"this {_MAIL_NOUN} (?:originated|came|is|was sent) from outside (?:of )?"
    rf"(?:the|your|our)",
    "unless you": r"(?:do not|don['’]t) (?:click|open) (?:\S+ ){1,6}unless you (?:\w+ )?"
    r"(?:recogni[sz]e|know|trust|verify) the (?:sender|source)",
    "virus": r"(?:message|mail) (?:has been|was|is) (?:scanned|checked|swept|certified) "
    r"(?:for|by|virus)|virus-free\. www",
    "reply to this": r"(?:do not|don['’]t) reply to this (?:automat\w+ )?(?:e-?mail|message)\.",
    "irrtümlich": r"(?:e-mail|nachricht) irrtümlich erhalten",
    " err": r"si vous (?:avez reçu|recevez) ce (?:\w+ ){1,2}par erreur"
    r"|si (?:usted )?ha recibido este (?:\w+ ){1,2}por error",
}
_PATTERNS_BY_KEYWORD = {
    keyword: re.compile(pattern, re.MULTILINE) for keyword, pattern in _BLOCK_PATTERNS.items()
} | {
    keyword: re.compile(pattern.replace(" ", r"(?:\s{1,9}+)"), re.MULTILINE)
    for keyword, pattern in _BOILERPLATE_PATTERNS.items()
}
_FOOTER_TERM = re.compile(
    r"confidential|privileged|prohibited|unauthori|disclos|disseminat|liabilit|recipient|addressee"
    r"|forbidden|consent"
    rf"|the\s+sender|virus|subscri|this\s+(?:\w+\s+)?{_MAIL_NOUN}|unlawful|binding|enforceable|privacy"
    r"|preferences|opt.out|mailing\s+list|(?:click|open)\s+(?:on\s+)?(?:any\s+)?(?:links"
    r"|attachments)"
    r"|copyright|delete\s+(?:it|all|the\s+(?:orig|mat|mess))|vertraulich|gestattet"
    r"|destinat|interdit"
    r"|prohibid|^(?=\S{0,99}(?:@|://|www\.))\S++$|^thank\s+you\.$"
)
_FOOTER_OPENING = re.compile(
    rf"\W*+(?:(?:this|the)\s+(?:\w+\s+)?(?:{_MAIL_NOUN}|information|contents?)\b|disclaimer"
    r"|caution|warning"
    r"|(?:\w+\s+)?notice|confidential|copyright|diese\s+(?:e-mail|nachricht)|ce\s+"
    r"(?:message|courriel)"
    r"|est[ae]\s+mens)"
)
_PERSONAL_LANGUAGE = re.compile(
    rf"^{POSTSCRIPT}|\?$|\b(?:i|me|my|today|tomorrow|(?:can|could)\s+you)\b(?!\.e)"
)
_HORIZONTAL_RULE_ABOVE = re.compile(r"^[ \t]*+[-_*=]{20,}+[ \t]*+\n\s*+\Z", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\xa0]*+\n")

# Search windows, as (before, after) a keyword.
_BOILERPLATE_WINDOW_CHARACTERS = 130, 130
_BLOCK_WINDOW_CHARACTERS = 200, 1400
_MAX_EXPANSION_CHARACTERS = 1200  # on each side of a boilerplate phrase


def find_footers(text: str) -> Iterator[Span]:
    """Yield the footers of `text`, in order. `text` must contain no quotations."""
    # "İ" is the only letter whose lower-case form is longer, which would shift the offsets.
    lower_text = text.replace("İ", "I").lower()
    matches = [
        match
        for keyword in _PATTERNS_BY_KEYWORD
        if keyword in lower_text
        for match in _find_keyword_matches(lower_text, keyword)
    ]
    min_offset = 0
    for start, end, is_block in sorted(matches):
        if end > min_offset:
            footer = (
                Span(max(start, min_offset), end)
                if is_block
                else _expand_boilerplate(text, lower_text, end - 1, min_offset)
            )
            if footer:
                yield footer
                min_offset = footer.end


def _find_keyword_matches(lower_text: str, keyword: str) -> Iterator[tuple[int, int, bool]]:
    """Yield (start, end, is_block) for the matches of the pattern keyed by `keyword`."""
    pattern = _PATTERNS_BY_KEYWORD[keyword]
    is_block = keyword in _BLOCK_PATTERNS
    before, after = _BLOCK_WINDOW_CHARACTERS if is_block else _BOILERPLATE_WINDOW_CHARACTERS
    offset = lower_text.find(keyword)
    while offset >= 0:
        if match := pattern.search(lower_text, max(0, offset - before), offset + after):
            yield match.start(), match.end(), is_block
        offset = lower_text.find(keyword, offset + after // 2)


def _expand_boilerplate(text: str, lower_text: str, offset: int, min_offset: int) -> Span | None:
    """Return the span of the sentence at `offset` and of the adjacent footer-like sentences.

    Return None if the sentence contains personal language before `offset`.
    """
    search_start = max(min_offset, offset - _MAX_EXPANSION_CHARACTERS)
    blank_lines = _BLANK_LINE.finditer(text, search_start, offset)
    paragraph_start = max((blank_line.end() for blank_line in blank_lines), default=search_start)
    sentences = find_sentence_spans(text, paragraph_start, offset + _MAX_EXPANSION_CHARACTERS)
    preceding = [sentence for sentence in sentences if sentence.start <= offset]
    if not preceding or _PERSONAL_LANGUAGE.search(lower_text[preceding[-1].start : offset]):
        return None
    start, end = preceding[-1]
    for sentence in reversed(preceding[:-1]):
        sentence_text = lower_text[sentence.start : sentence.end]
        if not _FOOTER_OPENING.match(sentence_text) or _PERSONAL_LANGUAGE.search(sentence_text):
            break
        start = sentence.start
    for sentence in sentences[len(preceding) :]:
        sentence_text = lower_text[sentence.start : sentence.end]
        min_term_count = 2 if _BLANK_LINE.search(text, end, sentence.start) else 1
        term_count = len(_FOOTER_TERM.findall(sentence_text))
        if term_count < min_term_count or _PERSONAL_LANGUAGE.search(sentence_text):
            break
        end = sentence.end
    rule = _HORIZONTAL_RULE_ABOVE.search(text, max(min_offset, start - 200), start)
    return Span(rule.start() if rule else start, max(end, offset + 1))
