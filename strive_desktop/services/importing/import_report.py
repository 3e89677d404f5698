"""The result of an import."""

from collections import Counter
from dataclasses import dataclass, field

from strive_desktop.mail.message import SkipReason
from strive_desktop.services.formatting import format_count
from strive_desktop.sources.source import ReadFailure


@dataclass
class ImportReport:
    added_ids: list[int] = field(default_factory=list)
    duplicate_count: int = 0  # copies of messages that the library already had
    skipped: Counter[SkipReason] = field(default_factory=Counter)
    read_failures: list[ReadFailure] = field(default_factory=list)  # of messages or files
    source_errors: list[str] = field(default_factory=list)  # why a path gave no mail at all
    inferred_addresses: list[str] = field(default_factory=list)  # newly taken as the user's

    def record_omission(self, omission: SkipReason | ReadFailure) -> None:
        if isinstance(omission, SkipReason):
            self.skipped[omission] += 1
        else:
            self.read_failures.append(omission)

    def format_summary(self) -> str:
        parts = [format_count(len(self.added_ids), "new message")]
        if self.duplicate_count:
            parts.append(format_count(self.duplicate_count, "duplicate"))
        if self.skipped:
            counts = (f"{count:,} {reason}" for reason, count in self.skipped.most_common())
            parts.append(f"skipped {', '.join(counts)}")
        if self.read_failures:
            parts.append(f"{len(self.read_failures):,} unreadable")
        return "; ".join(parts) + "."
