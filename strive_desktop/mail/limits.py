"""Size and nesting limits for mail. Each is well above what mail clients produce."""

from strive_desktop.errors import StriveError

MEGABYTE = 1 << 20

MAX_MESSAGE_BYTES = 160 * MEGABYTE
MAX_HEADER_BYTES = 2 * MEGABYTE
MAX_TEXT_BYTES = 16 * MEGABYTE
MAX_HTML_BYTES = 64 * MEGABYTE  # allows for images in data URLs
MAX_MIME_DEPTH = 100
MAX_MIME_PARTS = 10_000
MAX_HTML_DEPTH = 2_000
MAX_HTML_ATTRIBUTES = 1_000
MAX_HTML_TAGS = 300_000

# A compressed file may expand to BASE_EXPANSION_BYTES + MAX_EXPANSION_RATIO * its own size.
BASE_EXPANSION_BYTES = 256 * MEGABYTE
MAX_EXPANSION_RATIO = 100
MAX_ARCHIVE_DEPTH = 4


def build_size_error(description: str, limit: int) -> StriveError:
    return StriveError(f"{description} is larger than the limit of {limit // MEGABYTE} MB.")


def build_depth_error(description: str, limit: int) -> StriveError:
    return StriveError(f"{description} is nested deeper than the limit of {limit:,} levels.")


def build_count_error(item_name: str, limit: int) -> StriveError:
    return StriveError(f"The message has more than the limit of {limit:,} {item_name}.")
