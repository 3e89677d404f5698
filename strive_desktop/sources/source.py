"""`MailSource`: the read-only interface to a mailbox, and the changes that it reports.

A source is a set of containers (files), each named by a path and holding copies of messages.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, Self

from strive_desktop.mail.message import MessageLocator, RawMessage, SkipReason

# A container's version: a file's size and modification time. An equal stamp means no change.
type Stamp = tuple[int, int]
# Receives the paths that may have changed, or None if any may have.
type ChangeCallback = Callable[[set[str] | None], None]

INCOMPLETE_STAMP = (0, 0)  # differs from a readable container's, so that it is read again


class NewCopy(NamedTuple):
    """A message that the cursor does not have in this container."""

    raw: RawMessage
    digest: int


class ContainerUpdate(NamedTuple):
    """Follows the last `NewCopy` of a container, and advances the cursor."""

    path: str
    stamp: Stamp
    moved_offsets: dict[int, int]  # by digest
    removed_digests: list[int]


class ReadFailure(NamedTuple):
    location: str
    cause: str


type SourceEvent = NewCopy | ContainerUpdate | SkipReason | ReadFailure


class SourceCursor(Protocol):
    """The state of a source as of the last import."""

    def get_stamps(self, paths: Collection[str] | None) -> Mapping[str, Stamp]:
        """Return the stamps of the known containers among `paths`, or of all if it is None."""

    def get_offsets(self, path: str) -> Mapping[int, int]:
        """Return the offset of each known copy in the container `path`, by digest."""


class SourceChanges(Protocol):
    """The differences between a source and a cursor. Iterating reads the changed containers."""

    removed_paths: list[str]
    total_bytes: int
    bytes_read: int  # advances during iteration

    def __iter__(self) -> Iterator[SourceEvent]: ...


class SourceWatcher(Protocol):
    def stop(self) -> None: ...


class MailSource(Protocol):
    def list_changes(
        self, cursor: SourceCursor, hints: Collection[str] | None = None
    ) -> SourceChanges:
        """Compare the source with `cursor`: all of it, or only the `hints` from `watch_changes`.

        A message whose flags changed is reported as a new copy, and its old copy as removed.
        Raise `StriveError` if the source is unreachable.
        """

    def fetch_message(self, locator: MessageLocator) -> bytes:
        """Return the message that is now at `locator`, or raise `StriveError`."""

    @classmethod
    def watch_changes(cls, sources: Sequence[Self], on_change: ChangeCallback) -> SourceWatcher:
        """Call `on_change` from a background thread when any of `sources` may have changed.

        Sources of one type are watched together, because the system limits the number of watchers.
        """
