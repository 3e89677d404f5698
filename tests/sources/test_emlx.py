import pytest

from strive_desktop.errors import StriveError
from strive_desktop.mail.attachments import extract_attachment
from strive_desktop.mail.message import Flag, SkipReason
from strive_desktop.sources.files import fetch_message
from tests.mail.samples import (
    build_mbox,
    build_multipart,
    build_part,
    build_raw_message,
    get_folders_by_subject,
    parse_items,
    parse_messages,
    read_items,
    write_files,
)

UUID = "0A1B2C3D-0000-4000-8000-0123456789AB"
DATA_DIRECTORY = f"V10/{UUID}/Work.mbox/Plans.mbox/{UUID}/Data/3/1"


def build_emlx(data, flags=0, count_error=0):
    plist = f'<?xml version="1.0"?>\n<plist><key>flags</key>\n<integer>{flags}</integer></plist>'
    return f"{len(data) + count_error:<10}\n".encode() + data + plist.encode()


def test_apple_mail_directories_map_to_mail_folders(tmp_path):
    files = {
        f"{DATA_DIRECTORY}/Messages/1.emlx": build_emlx(build_raw_message("One")),
        f"{DATA_DIRECTORY}/Attachments/1/2/enclosed.eml": build_raw_message("Enclosed"),
        "Export.mbox/mbox": build_mbox(build_raw_message("Two")),
    }
    assert get_folders_by_subject(write_files(tmp_path, files)) == {
        "One": ("Work/Plans",),
        "Two": ("Export",),
    }


@pytest.mark.parametrize("count_error", [0, 25, 5000])
def test_property_list_is_stripped_despite_a_wrong_byte_count(tmp_path, count_error):
    [raw] = read_items(
        write_files(tmp_path, {"1.emlx": build_emlx(build_raw_message(), 0b10101, count_error)})
    )
    assert (raw.data, raw.flags) == (build_raw_message(), Flag.READ | Flag.REPLIED | Flag.STARRED)


@pytest.mark.parametrize(
    ("bit", "reason"), [(1, SkipReason.DELETED), (6, SkipReason.DRAFT), (24, SkipReason.SPAM)]
)
def test_flag_bit_sets_skip_reason(tmp_path, bit, reason):
    write_files(tmp_path, {"1.emlx": build_emlx(build_raw_message(), 1 << bit)})
    assert parse_items(tmp_path) == [reason]


def test_downloaded_attachment_is_restored_without_changing_the_fingerprint(tmp_path):
    header_fields = "Content-Transfer-Encoding: base64\nX-Apple-Content-Length: 8\n"
    parts = (
        build_part("text/plain", "Please sign."),
        build_part("application/pdf; name=a.pdf", "", header_fields),
    )
    content = build_emlx(build_raw_message(**build_multipart("mixed", *parts)))
    write_files(tmp_path, {f"{DATA_DIRECTORY}/Messages/7.partial.emlx": content})
    [partial_message], [raw] = parse_messages(tmp_path), read_items(tmp_path)
    with pytest.raises(StriveError, match="not downloaded"):
        extract_attachment(fetch_message(raw.locator), 0)
    write_files(tmp_path, {f"{DATA_DIRECTORY}/Attachments/7/2/a.pdf": b"%PDF-1"})
    assert extract_attachment(fetch_message(raw.locator), 0) == b"%PDF-1"
    assert parse_messages(tmp_path) == [partial_message]
