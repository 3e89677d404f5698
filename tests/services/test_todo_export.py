import csv
from datetime import date

import icalendar
import pytest

from strive_desktop.errors import StriveError
from strive_desktop.services.queries import ListQuery
from strive_desktop.services.todo_export import export_todos
from tests.mailboxes import REQUEST, build_message, import_messages

UNSAFE_SUBJECT = '=HYPERLINK("x"), é; [a](http://b.example) <img>&bcc=c@d.example'


def export_message(library, file_name, subject=UNSAFE_SUBJECT):
    """Import one request with `subject`, export it to `file_name`, and return the file's text."""
    import_messages(library, build_message("a", Subject=subject))
    path = library.directory.parent / file_name
    export_todos(library, ListQuery(), path)
    return path.read_text("utf-8-sig")


def test_csv_escapes_a_leading_formula(library):
    (row,) = csv.DictReader(export_message(library, "todo.CSV").splitlines())
    assert (row["task"], row["due"]) == (REQUEST, "2026-03-05")
    assert row["subject"] == f"'{UNSAFE_SUBJECT}"


def test_csv_escapes_a_formula_after_a_semicolon(library):
    text = export_message(library, "todo.csv", subject='x;=1+1;"@A1; - y')
    (row,) = csv.DictReader(text.splitlines())
    assert row["subject"] == """x;'=1+1;'"@A1; - y"""


def test_icalendar_has_a_todo_with_its_due_date(library):
    (todo,) = icalendar.Calendar.from_ical(export_message(library, "todo.ics")).walk("VTODO")
    assert (todo["summary"], todo.decoded("due")) == (REQUEST, date(2026, 3, 5))
    assert todo["description"].endswith(UNSAFE_SUBJECT)


def test_markdown_escapes_links_and_tags(library):
    line = export_message(library, "todo.md").splitlines()[-1]
    assert line.startswith(f"- [ ] {REQUEST} **Due 2026-03-05**")
    assert r"\[a\](http\://b.example) \<img\>" in line


def test_unknown_extension_is_rejected(library):
    with pytest.raises(StriveError, match=r"\.csv, \.ics or \.md"):
        export_message(library, "todo.txt")
