from zlib import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.ranking.tokens import (
    END_ID,
    GAP_ID,
    GAP_WIDTH,
    HashedVocabulary,
    Passage,
    compute_checksums,
    tokenize_text,
)

VOCABULARY = HashedVocabulary(
    compute_checksums(HashedVocabulary.select_tokens([b"send", b"it", b"?"], 100))
)
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=30)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Can't you SEND it?", "can't you send it ?"),
        ("Can’t you “send” it？", "can't you send it ?"),
        ("send\r\n> it,\tplease", "send it , please"),
        ("the 'final' follow-up", "the final follow up"),
        ("Café résumé", "cafe resume"),
        ("pay\u00a0$42 by 9:30", "pay $ 00 by 0 : 00"),
        ("see https://a.example/b?c=d now", "see http now"),
        ("thanks🙏", "thanks 🙏"),
        ("pass\u200bword\ud800", "password"),
        ("Привет, МИР", "привет , мир"),
    ],
)
def test_tokenization_normalizes_text(text, expected):
    assert tokenize_text(text) == expected.encode().split()


def test_unknown_words_hash_to_ids_above_known_words():
    known_id, unknown_id, repeated_id, other_id = VOCABULARY.encode_tokens(
        tokenize_text("send zyx zyx xyz")
    )
    assert known_id == 2
    assert VOCABULARY.size <= unknown_id == repeated_id != other_id


@given(st.lists(st.builds(Passage, ANY_TEXT, st.lists(ANY_TEXT, max_size=3)), max_size=3))
def test_stream_equals_lines_tokenized_separately(passages):
    expected = []
    for passage in passages:
        for line in passage.lines:
            expected += [*VOCABULARY.encode_tokens(tokenize_text(line)), END_ID]
        expected += [GAP_ID] * GAP_WIDTH
    assert VOCABULARY.encode_passages(passages).tolist() == expected


def test_checksum_collision_with_sentinel_does_not_end_line():
    assert crc32(b"plouafmk") == crc32(b"\xfe")
    stream = VOCABULARY.encode_passages([Passage("plouafmk", [])])
    assert stream.tolist().count(END_ID) == 1
