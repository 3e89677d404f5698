from datetime import UTC

from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.mail.message import Span
from strive_desktop.storage.annotations import Annotations
from tests.mailboxes import NEWS, REQUEST


@st.composite
def draw_annotations(draw):
    annotations = Annotations(
        label=draw(st.sampled_from([True, False, None])),
        done=draw(st.booleans()),
        snoozed_until=draw(st.none() | st.datetimes(timezones=st.just(UTC))),
        due=draw(st.sampled_from([None, "none"]) | st.dates()),
    )
    span_labels = st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9), st.booleans()))
    for start, length, action in draw(span_labels):
        annotations = annotations.replace_span_label(REQUEST, Span(start, start + length), action)
    return annotations


def test_span_label_is_relocated_when_the_text_shifts():
    span = Span(4, 4 + len(REQUEST))
    annotations = Annotations().replace_span_label(f"Hi. {REQUEST}", span, True)
    expected = [(Span(6, 6 + len(REQUEST)), True)]
    assert annotations.locate_span_labels(f"Hi.\n\n\n{REQUEST}") == expected
    assert annotations.locate_span_labels(NEWS) == []


@given(draw_annotations())
def test_annotations_round_trip_through_their_record(annotations):
    assert Annotations.from_record(annotations.to_record()) == annotations


@given(draw_annotations(), draw_annotations())
def test_reverting_the_latest_edit_restores_the_previous_value(before, after):
    assert after.revert_edit(before, after) == before


@given(draw_annotations(), draw_annotations())
def test_reverting_an_empty_edit_changes_nothing(unedited, current):
    assert current.revert_edit(unedited, unedited) == current
