from datetime import date, timedelta

import pytest

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Span
from strive_desktop.services import commands, queries
from strive_desktop.services.classification import DecisionReason
from strive_desktop.services.importing.importer import rescan_sources
from strive_desktop.services.message_state import get_decision
from strive_desktop.storage import annotation_store
from strive_desktop.storage.annotations import NO_ANNOTATIONS, Annotations
from strive_desktop.storage.list_queries import View
from tests.mailboxes import (
    NEWS,
    REQUEST,
    build_mbox,
    build_message,
    import_messages,
    list_names,
    load_named_message,
)

REQUEST_ID, NEWS_ID = 1, 2
FUTURE_DAY = date(2999, 1, 1)


@pytest.fixture
def inbox(library):
    import_messages(
        library,
        build_message("request", f"🎉 Good news.\r\n\r\n{REQUEST}"),
        build_message("news", NEWS, "lee@work.example"),
    )
    return library


def list_open_names(library):
    return list_names(library, View.NEEDS_ACTION)


def get_highlight_texts(library, name):
    return [highlight.text for highlight in load_named_message(library, name).highlights]


def label_first_highlight(library, action):
    span = load_named_message(library, "request").highlights[0].span
    commands.label_span(library, REQUEST_ID, span, action)
    return span


def test_label_overrides_score_immediately_and_can_be_undone(inbox):
    assert list_open_names(inbox) == ["request"]
    changes = [
        commands.label_messages(inbox, [REQUEST_ID], False),
        commands.label_messages(inbox, [NEWS_ID], True),
    ]
    assert list_open_names(inbox) == ["news"]
    assert list_names(inbox) == ["news", "request"]
    assert get_highlight_texts(inbox, "request") == []
    assert len(get_highlight_texts(inbox, "news")) == 1

    for change in changes:
        commands.undo_change(inbox, change)
    assert list_open_names(inbox) == ["request"]
    assert get_highlight_texts(inbox, "request") == [REQUEST]
    assert annotation_store.get_all_annotations(inbox) == {}


def test_change_reports_only_the_messages_that_changed(inbox):
    commands.set_done(inbox, [NEWS_ID], True)
    before, after = commands.set_done(inbox, [REQUEST_ID, NEWS_ID], True)
    key = load_named_message(inbox, "request").key
    assert before.annotations == {key: NO_ANNOTATIONS}
    assert after.annotations == {key: Annotations(done=True)}
    assert len(commands.set_done(inbox, [REQUEST_ID], True).after) == 0


def test_undo_keeps_later_edits_of_other_fields(inbox):
    change = commands.label_messages(inbox, [REQUEST_ID], False)
    commands.set_due_date(inbox, [REQUEST_ID], FUTURE_DAY)
    commands.set_done(inbox, [REQUEST_ID], True)
    commands.undo_change(inbox, change)
    expected = Annotations(done=True, due=FUTURE_DAY)
    assert load_named_message(inbox, "request").annotations == expected


def test_undo_keeps_a_later_edit_of_the_same_value(inbox):
    changes = [
        commands.label_messages(inbox, [REQUEST_ID], False),
        commands.set_rule(inbox, "lee@work.example", False),
    ]
    commands.label_messages(inbox, [REQUEST_ID], True)
    commands.set_rule(inbox, "lee@work.example", True)
    for change in changes:
        commands.undo_change(inbox, change)
    assert load_named_message(inbox, "request").annotations.label is True
    assert queries.get_rules(inbox) == {"lee@work.example": True}


def test_undo_of_a_sentence_label_keeps_other_sentence_labels(inbox):
    first, second = load_named_message(inbox, "news").sentences
    change = commands.label_span(inbox, NEWS_ID, first, True)
    commands.label_span(inbox, NEWS_ID, second, True)
    commands.undo_change(inbox, change)
    assert get_highlight_texts(inbox, "news") == ["It all went smoothly."]


def test_undo_does_not_restore_a_sentence_label_over_a_later_one(inbox):
    sentence = load_named_message(inbox, "news").sentences[0]
    commands.label_span(inbox, NEWS_ID, sentence, True)
    change = commands.label_span(inbox, NEWS_ID, sentence, None)
    commands.label_span(inbox, NEWS_ID, sentence, False)
    commands.undo_change(inbox, change)
    news = load_named_message(inbox, "news")
    assert news.annotations.locate_span_labels(news.text) == [(sentence, False)]


def test_undo_restores_rules_and_addresses(inbox):
    commands.set_rule(inbox, "lee@work.example", True)
    commands.undo_change(inbox, commands.set_rule(inbox, "Lee <LEE@work.example>", None))
    commands.undo_change(inbox, commands.set_own_addresses(inbox, {"dana@work.example": True}))
    assert queries.get_rules(inbox) == {"lee@work.example": True}
    assert sorted(list_open_names(inbox)) == ["news", "request"]


def test_selection_labelled_as_request_is_highlighted_and_opens_its_message(inbox):
    commands.label_span(inbox, NEWS_ID, Span(4, 21), True)
    assert get_highlight_texts(inbox, "news") == ["roof was repaired"]
    assert "news" in list_open_names(inbox)


def test_rejecting_the_only_highlight_closes_the_message(inbox):
    span = label_first_highlight(inbox, False)
    assert list_open_names(inbox) == []
    commands.label_span(inbox, REQUEST_ID, span, None)
    assert list_open_names(inbox) == ["request"]


def test_done_closes_a_message_and_adds_no_training_example(inbox):
    commands.set_done(inbox, [REQUEST_ID], True)
    assert (list_open_names(inbox), list_names(inbox, View.DONE)) == ([], ["request"])
    assert annotation_store.get_label_revision(inbox) == 0
    assert annotation_store.get_labelled_ids(inbox) == []


@pytest.mark.parametrize(("days", "expected"), [(1, View.SNOOZED), (0, View.NEEDS_ACTION)])
def test_snoozed_message_is_hidden_until_its_day_starts(inbox, days, expected):
    commands.snooze_messages(inbox, [REQUEST_ID], date.today() + timedelta(days))
    views = {view for view in (View.NEEDS_ACTION, View.SNOOZED) if list_names(inbox, view)}
    assert views == {expected}


def delete_request_from_source(library):
    (source,) = queries.list_sources(library)
    source.path.write_bytes(build_mbox(build_message("news", NEWS, "lee@work.example")))
    rescan_sources(library)


def make_request_own_and_answered(library):
    reply = build_message("reply", NEWS, "lee@work.example", day=1, In_Reply_To="<request>")
    import_messages(library, reply, name="more.mbox")
    commands.set_own_addresses(library, {"dana@work.example": True})


@pytest.mark.parametrize(
    ("close_request", "remedy"),
    [
        (lambda library: commands.set_done(library, [REQUEST_ID], True), "Open it again"),
        (lambda library: commands.label_messages(library, [REQUEST_ID], False), "Label it"),
        (lambda library: commands.set_rule(library, "dana@work.example", False), "Label it"),
        (lambda library: label_first_highlight(library, False), "Label it"),
        (delete_request_from_source, "Label it"),
        (make_request_own_and_answered, "has been answered"),
    ],
    ids=["done", "label", "rule", "sentence-label", "deleted", "answered"],
)
def test_snooze_is_rejected_if_the_message_would_never_return(inbox, close_request, remedy):
    close_request(inbox)
    with pytest.raises(StriveError, match=remedy):
        commands.snooze_messages(inbox, [NEWS_ID, REQUEST_ID], FUTURE_DAY)
    assert list_names(inbox, View.SNOOZED) == []


@pytest.mark.parametrize("schedule", [commands.set_due_date, commands.snooze_messages])
def test_schedule_keeps_a_low_scoring_message_open_until_it_is_labelled(inbox, schedule):
    schedule(inbox, [NEWS_ID], date(2026, 3, 9))
    assert "news" in list_open_names(inbox)
    assert annotation_store.get_labelled_ids(inbox) == []
    commands.label_messages(inbox, [NEWS_ID], False)
    assert "news" not in list_open_names(inbox)


@pytest.mark.parametrize(
    ("override", "expected"),
    [(None, date(2026, 3, 5)), ("none", None), (date(2026, 4, 1), date(2026, 4, 1))],
)
def test_due_date_comes_from_the_text_unless_overridden(inbox, override, expected):
    commands.set_due_date(inbox, [REQUEST_ID], override)
    message = load_named_message(inbox, "request")
    assert (message.due, message.highlights[0].due) == (expected, expected)


def test_rule_covers_old_and_new_mail_and_a_label_overrides_it(inbox):
    commands.set_rule(inbox, "Dana@work.example", False)
    commands.set_rule(inbox, "lee@work.example", True)
    import_messages(inbox, build_message("later"), name="more.mbox")
    assert list_open_names(inbox) == ["news"]
    commands.label_messages(inbox, [load_named_message(inbox, "later").id], True)
    assert set(list_open_names(inbox)) == {"news", "later"}
    commands.set_rule(inbox, "dana@work.example", None)
    commands.set_rule(inbox, "lee@work.example", None)
    assert set(list_open_names(inbox)) == {"request", "later"}


def test_decision_names_the_reason_with_the_highest_precedence(inbox):
    def get_state(name):
        message = load_named_message(inbox, name)
        return get_decision(inbox, message).reason, message.is_action

    assert get_state("news") == (DecisionReason.SCORE, False)
    commands.set_due_date(inbox, [NEWS_ID], FUTURE_DAY)
    assert get_state("news") == (DecisionReason.SCHEDULE, True)
    commands.set_rule(inbox, "lee@work.example", False)
    assert get_state("news") == (DecisionReason.RULE, False)
    commands.label_messages(inbox, [NEWS_ID], True)
    assert get_state("news") == (DecisionReason.LABEL, True)

    commands.set_rule(inbox, "dana@work.example", True)
    assert get_state("request") == (DecisionReason.RULE, True)
    label_first_highlight(inbox, False)
    assert get_state("request") == (DecisionReason.SENTENCE_LABELS, False)
