"""Every release must open a format 1 library without loss of data."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from strive_desktop.bundled import get_starter_version
from strive_desktop.services import queries
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.services.model import model_status, scoring, training
from strive_desktop.storage import identities, scores, source_store
from strive_desktop.storage.annotations import Annotations
from strive_desktop.storage.database import DATABASE_NAME, Library
from strive_desktop.storage.list_queries import Order, View
from tests.mailboxes import NEWS, OWN_ADDRESS, list_names, load_named_message

DUMP_PATH = Path(__file__).with_name("format-1.sql")
MBOX_PATH = DUMP_PATH.with_suffix(".mbox")


@pytest.fixture
def old_library(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as connection:
        connection.executescript(DUMP_PATH.read_text("utf-8"))
    with Library(tmp_path) as library:
        yield library


def reimport_mail(library):
    """Parse the mail again. The current parser must reproduce its fingerprints and spans."""
    (source,) = source_store.list_sources(library)
    assert source_store.delete_source(library, source) == 7
    import_paths(library, [MBOX_PATH])


def get_schema_tokens(library):
    """Return the SQL tokens of each schema object by name, without comments or FTS5 tables."""
    rows = library.fetch_rows(
        "SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'search_%'"
    )
    return {name: re.sub(r"--.*", "", sql).split() for name, sql in rows}


@pytest.mark.parametrize(
    "operation", [Library.verify_integrity, training.ensure_current_scores, reimport_mail]
)
def test_messages_and_user_data_are_preserved(old_library, operation):
    operation(old_library)
    newest_first = ["rota", "offer", "forms", "party", "roof", "reply", "contract"]
    assert list_names(old_library, order=Order.DATE) == newest_first
    names = ("contract", "reply", "roof", "party", "forms")
    contract, reply, roof, party, forms = (load_named_message(old_library, name) for name in names)
    assert roof.sender.format_full() == "Zoë Park <zoe@build.example>"
    assert roof.text.strip() == NEWS
    assert (reply.thread, reply.is_own) == (contract.thread, True)
    assert list_names(old_library, search="cafe") == ["party"]
    assert list_names(old_library, folder="Work") == ["contract"]

    snoozed_until = datetime(2999, 1, 1, tzinfo=UTC)
    assert contract.annotations == Annotations(label=True, done=True)
    assert roof.annotations == Annotations(label=False)
    assert forms.annotations == Annotations(label=True, snoozed_until=snoozed_until, due="none")
    span_labels = party.annotations.locate_span_labels(party.text)
    labelled_texts = [(party.text[start:end], action) for (start, end), action in span_labels]
    assert labelled_texts == [("Could you bring a cake?", False), ("fetch the keys", True)]
    assert party.highlights[-1].text == "fetch the keys"
    assert (party.due, forms.due) == (date(2026, 4, 1), None)

    expected_rules = {"offers.shop.example": False, "kim@club.example": True}
    assert queries.get_rules(old_library) == expected_rules
    assert identities.get_addresses(old_library) == {OWN_ADDRESS: True, "dana@work.example": False}
    assert sorted(list_names(old_library, View.NEEDS_ACTION)) == ["party", "rota"]
    assert list_names(old_library, View.DONE) == ["contract"]
    assert list_names(old_library, View.SNOOZED) == ["forms"]


def test_personal_model_is_retrained_on_the_current_starter(old_library):
    assert model_status.has_stale_scores(old_library)
    training.ensure_current_scores(old_library)
    model = scores.get_current_model(old_library)
    assert (model.starter_version, model.label_count) == (get_starter_version(), 4)
    assert scoring.load_current_ranker(old_library).personal is not None
    assert not model_status.has_stale_scores(old_library)


def test_new_library_has_the_released_schema(old_library, tmp_path):
    with Library(tmp_path / "new") as new_library:
        assert get_schema_tokens(new_library) == get_schema_tokens(old_library)


def test_reimport_adds_no_duplicates(old_library):
    report = import_paths(old_library, [MBOX_PATH])
    assert (report.added_ids, report.duplicate_count) == ([], 7)
    old_library.verify_integrity()
