"""Measure due-date precision, recall and speed on 200 model-labelled Enron requests.

python -m benchmarks.due_dates [--data ../shared/data] [--errors]
"""

import argparse
import csv
import time
from datetime import date
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

from strive_desktop.text.date_phrases import find_date_phrases
from strive_desktop.text.due_dates import extract_due_date
from training.punkt import read_enron_messages

_LABELS_PATH = Path(__file__).parent / "data" / "due_dates.csv"


class DueDateExample(NamedTuple):
    sentence: str
    sent: date
    expected: date | None


def load_examples(data_directory: Path) -> list[DueDateExample]:
    with _LABELS_PATH.open(encoding="utf-8", newline="") as file:
        labels = {(row["archive"], row["file"]): row for row in csv.DictReader(file)}
    return [
        DueDateExample(
            message.text[int(label["start"]) : int(label["end"])],
            parsedate_to_datetime(message.date_header).date(),
            date.fromisoformat(label["due"]) if label["due"] else None,
        )
        for archive in sorted({archive for archive, _ in labels})
        for message in read_enron_messages(data_directory / "mail" / f"{archive}.tar.xz")
        if (label := labels.get((archive, message.file_name)))
    ]


def measure_mean_microseconds(examples: list[DueDateExample], repeat_count: int = 20) -> float:
    """Return the mean CPU time to extract the due date of one of `examples`."""
    start = time.process_time()
    for example in examples * repeat_count:
        extract_due_date(example.sentence, example.sent)
    return (time.process_time() - start) / len(examples) / repeat_count * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--errors", action="store_true", help="print each wrong or missed date")
    arguments = parser.parse_args()
    examples = load_examples(arguments.data)
    results = [(example, extract_due_date(example.sentence, example.sent)) for example in examples]
    correct_count = sum(
        predicted is not None and predicted == example.expected for example, predicted in results
    )
    predicted_count = sum(predicted is not None for _, predicted in results)
    positives = [example for example in examples if example.expected]
    dateless = [example for example in examples if not find_date_phrases(example.sentence.lower())]
    print(f"{len(examples)} requests, {len(positives)} with a due date")
    print(f"precision {correct_count}/{predicted_count} = {correct_count / predicted_count:.1%}")
    print(f"recall    {correct_count}/{len(positives)} = {correct_count / len(positives):.1%}")
    print(f"with a due date     {measure_mean_microseconds(positives):.0f} µs")
    print(f"with no date phrase {measure_mean_microseconds(dateless):.0f} µs")
    for example, predicted in results:
        if arguments.errors and predicted != example.expected:
            summary = f"sent {example.sent}, expected {example.expected}, predicted {predicted}:"
            print(summary, *example.sentence.split())


if __name__ == "__main__":
    main()
