"""The exception whose message is shown to the user verbatim."""


class StriveError(Exception):
    """An expected failure. The message names the cause and any remedy, and never quotes mail."""
