import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.text.sentences import (
    MAX_SENTENCE_CHARACTERS,
    MAX_SENTENCE_WORDS,
    find_sentence_spans,
)


def split_sentences(text):
    return [" ".join(text[start:end].split()) for start, end in find_sentence_spans(text)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Please ask Dr. Okafor and Mrs. Lind to sign.",
        "Send it by Nov. 5 or Thurs. at the latest.",
        "Bring a cable, e.g. The long one, by 5 p.m. on Friday.",
        "Call J. R. Patel at ext. 4410 about Acme Inc. and its U.S. office.",
        "Bring pens, paper, etc. to the workshop.",
        "Open https://example.org/a.b?page=Two&x=1 and check report.final.pdf today.",
        "Write to first.Last@example.org about version 3.11.2 and the $4.50 fee.",
        'She asked "is it ready?" and left.',
        "I wonder... could you check?",
        "P.S. Please bring the keys.",
        "Could you send the\nQuarterly Report to me?",
        "We agreed that the signed copies would all go to our colleague\nDana in the Leeds office.",
        "Could you look through the attached contract and tell me if the\n\nterms are acceptable?",
    ],
)
def test_does_not_split_single_sentence(sentence):
    assert split_sentences(sentence) == [" ".join(sentence.split())]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It works. Can you ship it? Thanks!", ["It works.", "Can you ship it?", "Thanks!"]),
        ("got it. can you resend?", ["got it.", "can you resend?"]),
        ("We close at 5 p.m. Please hurry.", ["We close at 5 p.m.", "Please hurry."]),
        ("Is it done?Tell me.", ["Is it done?", "Tell me."]),
        ("It is down.Please restart it.", ["It is down.", "Please restart it."]),
        ("Hi , all is well . Can you call ?", ["Hi , all is well .", "Can you call ?"]),
        ('He said "no." Then he left.', ['He said "no."', "Then he left."]),
        ("Hi Sam,\nplease call me\nthanks", ["Hi Sam,", "please call me", "thanks"]),
        ("Sign the form\n\nBest,\nAna", ["Sign the form", "Best,", "Ana"]),
        ("To do:\n- book a room\n* call Li\n• pay", ["To do:", "book a room", "call Li", "pay"]),
        ("1. Sign it\n2) Scan it\n(c) send it", ["Sign it", "Scan it", "send it"]),
        ("Where: Room 4\nWhen: noon", ["Where: Room 4", "When: noon"]),
        ("Agenda\n**********\nRead it ------- Sign it", ["Agenda", "Read it", "Sign it"]),
        ("> Can you come?\n>\n> Bring cake.", ["Can you come?", "Bring cake."]),
        ("请回复。谢谢！", ["请回复。", "谢谢！"]),
        ("* * * * *\n\n12345\n\n...", []),
    ],
)
def test_splits_at_sentence_boundaries(text, expected):
    assert split_sentences(text) == expected


@pytest.mark.parametrize("width", range(60, 81, 4))
def test_line_wrapping_does_not_change_sentences(width):
    expected = [
        "Last week I went through the Northwind Traders renewal with Priya Raman and Tom Becker.",
        "Could you send Priya the March and April invoices from Contoso Europe before Friday?",
        "I think Legal will want the Master Services Agreement too, and I have asked Tom for it.",
    ]
    assert split_sentences(textwrap.fill(" ".join(expected), width)) == expected


def test_offsets_are_relative_to_whole_text():
    assert find_sentence_spans("Skip me. One. Two. Not me.", 9, 18) == [(9, 13), (14, 18)]


def test_splits_run_on_sentence_without_losing_words():
    text = "and then we went on, " * 200
    sentences = split_sentences(text)
    assert max(len(sentence.split()) for sentence in sentences) <= MAX_SENTENCE_WORDS
    assert " ".join(sentences) == text.strip()


TOKENS = [
    *"\n\n\n   ..?!,>-*\"')\t\xa0。…İ",
    "word",
    "Please",
    "Mr.",
    "e.g.",
    "1.",
    "-----",
    "x" * 900,
]


@given(st.lists(st.sampled_from(TOKENS), max_size=40).map("".join) | st.text())
def test_spans_are_ordered_trimmed_and_bounded(text):
    previous_end = 0
    for start, end in find_sentence_spans(text):
        assert previous_end <= start < end <= min(len(text), start + MAX_SENTENCE_CHARACTERS)
        assert text[start:end] == text[start:end].strip()
        previous_end = end


@given(st.lists(st.sampled_from(TOKENS), max_size=40).map("".join))
def test_splitting_preserves_every_word(text):
    assert (
        "".join(split_sentences(text)).count("word") == text.count("word")
        or len(text) > MAX_SENTENCE_CHARACTERS
    )
