from pathlib import Path

from strive_desktop.sources.discovery import find_mailboxes
from tests.mail.samples import write_files


def test_find_mailboxes_lists_nonempty_default_paths_once(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setenv("MAILDIR", str(tmp_path / "Maildir"))
    monkeypatch.delenv("MAIL", raising=False)
    assert find_mailboxes() == []
    files = {
        ".thunderbird/profiles.ini": b"[Profile0]\nName=home\nPath=a%\n[Profile1]\nPath=unused\n",
        ".thunderbird/a%/Mail/Inbox": b"x",
        "Roaming/Thunderbird/profiles.ini": f"[P0]\nName=work\nPath={tmp_path / 'b'}".encode(),
        "b/ImapMail/INBOX": b"x",
        "Library/Thunderbird/profiles.ini": b"damaged",
        "Library/Mail/V10/x": b"x",
        "Maildir/cur/1": b"x",
        "mbox": b"",
        "Downloads/takeout-1.zip": b"x",
    }
    write_files(tmp_path, files)
    assert find_mailboxes() == [
        ("Thunderbird (home)", tmp_path / ".thunderbird/a%"),
        ("Thunderbird (work)", tmp_path / "b"),
        ("Apple Mail", tmp_path / "Library/Mail"),
        ("Maildir", tmp_path / "Maildir"),
        ("Google Takeout (takeout-1.zip)", tmp_path / "Downloads/takeout-1.zip"),
    ]
