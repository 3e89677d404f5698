import pytest

from strive_desktop.services import commands
from strive_desktop.storage import identities, list_queries
from strive_desktop.storage.list_queries import ListQuery, Order, View
from tests.mailboxes import (
    NEWS,
    OWN_ADDRESS,
    build_message,
    import_messages,
    list_names,
    load_named_message,
)

DANA = "dana@work.example"


def test_folder_filter_includes_subfolders(library):
    import_messages(
        library,
        build_message("contract", X_Gmail_Labels="Inbox,Work/Legal"),
        build_message("roof", NEWS, X_Gmail_Labels="Été"),
        build_message("unfiled", "The café meeting is at 10:30."),
    )
    assert list_names(library, folder="Work") == ["contract"]


def test_period_counts_back_from_the_newest_message(library):
    import_messages(
        library,
        build_message("old"),
        build_message("new", day=90),
        build_message("future-date", NEWS, day=20_000),
    )
    assert list_names(library, View.NEEDS_ACTION, days=30) == ["new"]


def test_period_ignores_a_date_outlier_after_an_old_archive(library):
    template = build_message("NAME", day=-3000)
    archive = [template.replace(b"NAME", b"m%d" % i) for i in range(1000)]
    import_messages(library, *archive, build_message("outlier", NEWS, day=-1000))
    assert list_queries.count_rows(library, ListQuery(days=30)) == 1000


@pytest.mark.parametrize("order", Order)
def test_thread_is_one_row_that_represents_its_open_requests(library, order):
    import_messages(
        library,
        build_message("a"),
        build_message("b", day=1, In_Reply_To="<a>"),
        build_message("c", NEWS, References="<a>"),
    )
    query = ListQuery(order=order, by_thread=True)
    (row_id,) = list_queries.list_message_ids(library, query)
    assert list_queries.count_rows(library, query) == 1
    member_ids = list_queries.get_row_message_ids(library, query, row_id)
    assert member_ids == [load_named_message(library, name).id for name in ("a", "b")]
    commands.set_done(library, member_ids, done=True)
    assert list_queries.list_message_ids(library, query) == []


def test_due_date_order_puts_undated_requests_last(library):
    import_messages(
        library,
        build_message("undated", "Can you call me?"),
        build_message("late", day=7),
        build_message("soon"),
    )
    assert list_names(library, View.NEEDS_ACTION, order=Order.DUE) == ["soon", "late", "undated"]


def test_own_request_is_in_the_waiting_view_until_a_non_automatic_reply(library):
    import_messages(library, build_message("own", sender=OWN_ADDRESS, to=DANA), name="Sent")
    assert identities.get_own_addresses(library) == [OWN_ADDRESS]
    assert list_names(library, View.NEEDS_ACTION) == []
    assert list_names(library, View.WAITING) == ["own"]

    automatic_reply = build_message(
        "away", NEWS, day=1, References="<own>", Auto_Submitted="auto-replied"
    )
    import_messages(library, automatic_reply)
    assert list_names(library, View.WAITING) == ["own"]

    reply = build_message("reply", NEWS, day=2, References="<own>")
    import_messages(library, reply, name="more.mbox")
    assert list_names(library, View.WAITING) == []


def test_request_is_replied_after_an_own_reply_or_with_the_replied_flag(library):
    flagged = build_message("c", X_Status="A")
    import_messages(library, build_message("a"), build_message("b"), flagged)
    reply = build_message("reply", NEWS, OWN_ADDRESS, DANA, day=1, References="<a>")
    import_messages(library, reply, name="Sent")
    assert sorted(list_names(library, View.NEEDS_ACTION, search="is:replied")) == ["a", "c"]
