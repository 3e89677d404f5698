"""The user's undoable actions. Both front ends call these; each returns its `Change`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from enum import Enum

from strive_desktop.errors import StriveError
from strive_desktop.mail.message import Span
from strive_desktop.services import message_state
from strive_desktop.services.addresses import normalize_address, parse_own_address
from strive_desktop.services.user_data import Change, UserData, save_user_data, undo_change
from strive_desktop.storage import messages
from strive_desktop.storage.annotations import Annotations, DueDateOverride
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import StoredMessage

__all__ = [
    "Change",
    "DueDateOverride",
    "SnoozeBlocker",
    "find_snooze_blocker",
    "label_messages",
    "label_span",
    "set_done",
    "set_due_date",
    "set_own_addresses",
    "set_rule",
    "snooze_messages",
    "undo_change",
]


class SnoozeBlocker(Enum):
    """Why a snoozed message would never return. The values are display text."""

    DONE = "Open it again first."
    NOT_ACTION = "Label it as an action first."
    ANSWERED = "It is your own, and has been answered."


def label_messages(library: Library, ids: Iterable[int], action: bool | None) -> Change:
    """Label the messages. None clears their labels, including those on sentences."""
    if action is None:
        return _edit_annotations(
            library, ids, lambda message: replace(message.annotations, label=None, spans=())
        )
    return _edit_annotations(
        library, ids, lambda message: replace(message.annotations, label=action)
    )


def label_span(library: Library, message_id: int, span: Span, action: bool | None) -> Change:
    """Label a sentence or a selection. None clears the labels that overlap it."""
    return _edit_annotations(
        library,
        [message_id],
        lambda message: message.annotations.replace_span_label(message.text, span, action),
    )


def set_done(library: Library, ids: Iterable[int], done: bool) -> Change:
    return _edit_annotations(library, ids, lambda message: replace(message.annotations, done=done))


def set_due_date(library: Library, ids: Iterable[int], due: DueDateOverride) -> Change:
    return _edit_annotations(library, ids, lambda message: replace(message.annotations, due=due))


def snooze_messages(library: Library, ids: Iterable[int], until: date | None) -> Change:
    """Hide the messages until the day `until` starts, in local time. None ends the snooze.

    Raise `StriveError`, changing nothing, if any of them has a `SnoozeBlocker`.
    """
    try:
        snoozed_until = datetime.combine(until, time()).astimezone() if until else None
    except ValueError, OverflowError, OSError:
        raise StriveError(f"{until} is outside this computer's calendar.") from None

    def snooze_message(message: StoredMessage) -> Annotations:
        if until and (blocker := find_snooze_blocker(library, message)):
            raise StriveError(f"Message {message.id} is not an open to-do. {blocker.value}")
        return replace(message.annotations, snoozed_until=snoozed_until)

    return _edit_annotations(library, ids, snooze_message)


def find_snooze_blocker(library: Library, message: StoredMessage) -> SnoozeBlocker | None:
    """Return why `message` would not be listed after a snooze, or None if it would be."""
    if message.is_own and message.has_reply:
        return SnoozeBlocker.ANSWERED
    if message.is_open:
        return None
    if message.annotations.done:
        return SnoozeBlocker.DONE
    # A snooze itself overrides a low score, but not a label, a rule or the message's deletion.
    snoozed = replace(message.annotations, snoozed_until=datetime.now(UTC))
    if message.is_present and message_state.get_decision(library, message, snoozed).override:
        return None
    return SnoozeBlocker.NOT_ACTION


def set_rule(library: Library, address: str, action: bool | None) -> Change:
    """Make mail from a sender or list always, or never, an action. None removes the rule."""
    address = normalize_address(address)
    return save_user_data(library, UserData(rules={address: action} if address else {}))


def set_own_addresses(library: Library, addresses: Mapping[str, bool]) -> Change:
    """Record whether each address is the user's. Inference never overrides this."""
    parsed = {parse_own_address(address): is_own for address, is_own in addresses.items()}
    return save_user_data(library, UserData(addresses=parsed))


def _edit_annotations(
    library: Library, ids: Iterable[int], edit: Callable[[StoredMessage], Annotations]
) -> Change:
    with library.transaction():
        edited = {message.key: edit(message) for message in messages.iter_messages(library, ids)}
        return save_user_data(library, UserData(annotations=edited))
