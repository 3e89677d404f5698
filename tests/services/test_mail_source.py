"""The import pipeline works on any `MailSource`, not only on files."""

from dataclasses import dataclass, field

import pytest

from strive_desktop.mail.digest import compute_digest
from strive_desktop.mail.message import Flag, MessageLocator, RawMessage
from strive_desktop.services import mailboxes
from strive_desktop.services.importing.importer import import_paths, rescan_sources
from strive_desktop.sources.source import ContainerUpdate, NewCopy
from strive_desktop.storage.list_queries import View
from tests.mailboxes import NEWS, build_message, list_names, load_named_message


class MemoryChanges(list):
    removed_paths = ()
    total_bytes = bytes_read = 0


@dataclass
class MemorySource:
    """A single mail folder that stores `messages` by UID, like an IMAP server."""

    messages: dict = field(default_factory=dict)

    def list_changes(self, cursor, hints=None):
        known_digests = cursor.get_offsets("INBOX").keys()
        uid_by_digest = {compute_digest(data): uid for uid, data in self.messages.items()}
        new_copies = [
            NewCopy(self._build_raw_message(uid), digest)
            for digest, uid in uid_by_digest.items()
            if digest not in known_digests
        ]
        stamp = (len(uid_by_digest), 1)
        removed_digests = list(known_digests - uid_by_digest.keys())
        return MemoryChanges([*new_copies, ContainerUpdate("INBOX", stamp, {}, removed_digests)])

    def fetch_message(self, locator):
        return self.messages[locator.offset]

    def _build_raw_message(self, uid):
        return RawMessage(self.messages[uid], MessageLocator("INBOX", "", uid), "Inbox", Flag.READ)


@pytest.fixture
def source(library, tmp_path, monkeypatch):
    source = MemorySource({1: build_message("request"), 2: build_message("news", NEWS)})
    monkeypatch.setattr(mailboxes, "open_source", lambda *_: source)
    import_paths(library, [tmp_path / "account"])
    return source


def test_messages_are_imported_and_fetched_through_the_interface(library, source):
    assert list_names(library, View.NEEDS_ACTION, search="is:read folder:inbox") == ["request"]
    news_id = load_named_message(library, "news").id
    assert mailboxes.fetch_original(library, news_id) == source.messages[2]


def test_rescan_applies_additions_and_removals_since_the_cursor(library, source):
    del source.messages[1]
    source.messages[3] = build_message("later")
    report = rescan_sources(library)
    assert (len(report.added_ids), report.duplicate_count) == (1, 0)
    assert list_names(library, View.NEEDS_ACTION) == ["later"]
