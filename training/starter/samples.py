"""The training sample type, and the files that store samples between stages."""

import gzip
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from strive_desktop.mail.subjects import is_response
from strive_desktop.ranking.document import Document, Example, HeaderSignal
from strive_desktop.ranking.tokens import Passage

TRAINING = "training"  # the split for the teachers, the assistant and the base classifiers
HISTORY = "history"  # the split for the combiners only
TEST = "test"  # the split for evaluation only
# The `source` of advertisements, whose negative labels are assumed.
PRESUMED_NEGATIVE = "presumed harmless"


class Sample(NamedTuple):
    source: str
    split: str  # TRAINING, HISTORY or TEST
    subject: str
    sentences: Sequence[str]
    is_action: bool | None = None
    labels: Sequence[float | None] = ()  # for the subject, then each sentence; empty if unlabelled
    forwarded_count: int = 0
    signals: int = 0
    thread: str = ""

    @property
    def passage(self) -> Passage:
        """The subject and the sentences that are not forwarded."""
        return Passage(self.subject, self.sentences[: len(self.sentences) - self.forwarded_count])

    @property
    def example(self) -> Example:
        document = Document(
            self.sentences,
            self.subject,
            self.forwarded_count,
            HeaderSignal(self.signals),
            is_answered=is_response(self.subject),
        )
        sentence_labels = {
            index: bool(label) for index, label in enumerate(self.labels[1:]) if label is not None
        }
        return Example(document, self.is_action, sentence_labels, self.thread)


def save_samples(path: Path, samples: Iterable[Sample]) -> None:
    lines = "".join(json.dumps(sample) + "\n" for sample in samples)
    path.write_bytes(gzip.compress(lines.encode(), compresslevel=4))


def load_samples(path: Path) -> list[Sample]:
    return [Sample(*json.loads(line)) for line in gzip.decompress(path.read_bytes()).splitlines()]
