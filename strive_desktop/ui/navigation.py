"""The sidebar's destinations and their queries."""

from typing import NamedTuple

from strive_desktop.services.queries import ListQuery, Order, View


class Destination(NamedTuple):
    key: str
    title: str
    icon_name: str
    query: ListQuery
    empty_texts: tuple[str, str] = ("No mail", "There are no messages here.")
    removing_operations: tuple[str, ...] = ()  # those that remove a row from this list
    has_period: bool = False  # whether the period filter applies


NEEDS_ACTION = Destination(
    "action",
    "Needs action",
    "flag",
    ListQuery(View.NEEDS_ACTION, by_thread=True),
    ("All clear", "Nobody is waiting for you."),
    removing_operations=("done", "not_action", "snooze"),
    has_period=True,
)
WAITING = Destination(
    "waiting",
    "Waiting on",
    "hourglass",
    ListQuery(View.WAITING, order=Order.DATE, by_thread=True),
    ("Nothing outstanding", "What you ask of others stays here until they answer."),
    removing_operations=("done", "not_action", "snooze"),
    has_period=True,
)
SNOOZED = Destination(
    "snoozed",
    "Snoozed",
    "clock",
    ListQuery(View.SNOOZED, order=Order.DATE, by_thread=True),
    ("Nothing snoozed", "Press S on a to-do to put it aside until a later day."),
    removing_operations=("done", "not_action", "unsnooze"),
)
DONE = Destination(
    "done",
    "Done",
    "done",
    ListQuery(View.DONE, order=Order.DATE, by_thread=True),
    ("Nothing done yet", "Press E on a to-do when you have dealt with it."),
    removing_operations=("reopen",),
)
ALL_MAIL = Destination("all", "All mail", "mail", ListQuery(View.ALL, order=Order.DATE))
TEACH = Destination(
    "teach",
    "Teach",
    "teach",
    ListQuery(View.ALL),
    ("Nothing to ask you", "There is no unlabelled mail left to learn from."),
    removing_operations=("action", "not_action"),
)
MODEL = Destination("model", "Model", "chart", ListQuery(View.ALL))

FIXED_DESTINATIONS = {
    destination.key: destination
    for destination in (NEEDS_ACTION, WAITING, SNOOZED, DONE, ALL_MAIL, TEACH, MODEL)
}
_FOLDER_KEY_PREFIX = "folder:"


def create_folder_destination(path: str) -> Destination:
    query = ListQuery(View.ALL, order=Order.DATE, folder=path)
    return Destination(_FOLDER_KEY_PREFIX + path, path.rpartition("/")[2], "folder", query)


def get_destination(key: str) -> Destination:
    if key.startswith(_FOLDER_KEY_PREFIX):
        return create_folder_destination(key.removeprefix(_FOLDER_KEY_PREFIX))
    return FIXED_DESTINATIONS.get(key, NEEDS_ACTION)
