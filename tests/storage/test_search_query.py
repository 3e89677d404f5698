import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.storage import search_query
from strive_desktop.storage.database import Library
from tests.mailboxes import NEWS, build_message, import_messages, list_names

ZOE = "Zoë Park <zoe@build.example>"
SYNTAX_TOKENS = [*search_query._STATE_CONDITIONS, *'"*:^()-\0 a', "NEAR", "from:"]


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    cafe_text = "The café meeting is at 10:30.\n\n> An old zebra."
    with Library(tmp_path_factory.mktemp("search") / "library") as library:
        import_messages(
            library,
            build_message("contract", X_Gmail_Labels="Inbox,Work/Legal", Status="RO"),
            build_message("roof", NEWS, ZOE, day=40, X_Gmail_Labels="Unread,Été"),
            build_message("cafe", cafe_text, to="team@x.example"),
        )
        yield library


@pytest.mark.parametrize(
    ("search", "expected_names"),
    [
        ("SIGNED", "contract"),
        ("meeti", "cafe"),
        ("caf", "cafe"),
        ("café", "cafe"),
        ("zebra", "cafe"),
        ("10:30", "cafe"),
        ('"roof was"', "roof"),
        ("“roof was”", "roof"),
        ('"was roof"', ""),
        ('"roof was', "roof"),
        ("from:zoe", "roof"),
        ('From:"dana ruiz" the', "cafe contract"),
        ("from:dana@work.example", "cafe contract"),
        ("to:team", "cafe"),
        ("subject:roof", "roof"),
        ("subject:signed", ""),
        ("-signed", "cafe roof"),
        ("-from:dana", "roof"),
        ("folder:work", "contract"),
        ("folder:legal", "contract"),
        ("folder:été", "roof"),
        ("after:2026-04", "roof"),
        ("before:2026/4/1", "cafe contract"),
        ("is:read", "contract"),
        ("has:due", "contract"),
        ("has:attachment", ""),
        ("roof from:", "roof"),
        ("roof is:unr", "roof"),
        ("roof OR signed", ""),
        ("'; DROP TABLE messages; --", ""),
    ],
)
def test_search_lists_the_matching_messages(inbox, search, expected_names):
    assert sorted(list_names(inbox, search=search)) == expected_names.split()


def test_the_word_the_is_not_matched_as_a_prefix(library):
    import_messages(
        library,
        build_message("play", "Theatre tickets are on sale."),
        build_message("roof", "The roof leaks."),
    )
    assert list_names(library, search="The") == ["roof"]
    assert list_names(library, search="thea") == ["play"]


@given(st.text() | st.lists(st.sampled_from(SYNTAX_TOKENS)).map("".join))
def test_any_text_is_a_valid_query(inbox, search):
    assert set(list_names(inbox, search=search)) <= {"contract", "roof", "cafe"}
    query = search_query.parse_search_query(search)
    assert (query.compile_pattern() is None) == (not query.terms)


def test_highlight_pattern_matches_only_the_free_text():
    pattern = search_query.parse_search_query('from:zoe repair "last week"').compile_pattern()
    assert pattern.findall("Zoe: Repaired last\nweek, not last weekend") == ["Repair", "last\nweek"]
