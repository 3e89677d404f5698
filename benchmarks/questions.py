"""Measures answer quality and latency for model-written questions on real mail.

python -m benchmarks.questions WORK [--data ../shared/data]

A question of questions.jsonl is answered if the result has one of its `any_of` phrases. One with
no phrases is off-topic, and should get no answer. The libraries are kept in the directory WORK.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from benchmarks import mailboxes
from benchmarks.measurement import STRIVE_COMMAND, measure_command, print_table
from strive_desktop.evaluation.meetings import MeetingThread, open_temporary_library, read_meetings
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.services.question_answering import answer_question, summarize_thread
from strive_desktop.storage.database import Library

QUESTIONS_PATH = Path(__file__).with_suffix(".jsonl")
LARGE_LIBRARY_MESSAGES = 100_000
LONG_THREAD_MESSAGES = 5_000


def build_library(directory: Path, generate_messages: Callable[[], Iterable[bytes]]) -> Library:
    """Open the library in `directory`. `generate_messages` is called only on the first run."""
    library = Library(directory)
    if not (mbox_path := directory / "mail.mbox").exists():
        mailboxes.write_mbox(mbox_path, generate_messages())
    import_paths(library, [mbox_path])
    return library


def measure_quality(
    library: Library, expected_phrases: dict[str, list[str]], max_words: int
) -> list[object]:
    """Return a table row: `max_words`, the questions answered, and the off-topic ones declined."""
    answered, declined = [], []
    for question, phrases in expected_phrases.items():
        sentences = answer_question(library, question, max_words)
        answer = " ".join(sentence.text for sentence in sentences).lower()
        if phrases:
            answered.append(any(phrase.lower() in answer for phrase in phrases))
        else:
            declined.append(not answer)
    return [max_words, *(f"{sum(results)} of {len(results)}" for results in (answered, declined))]


def measure_cpu_time(name: str, calls: Iterable[Callable[[], object]]) -> list[object]:
    """Return a table row: `name`, and the median and maximum CPU seconds of `calls`."""
    seconds = []
    for call in calls:
        start = time.process_time()
        call()
        seconds.append(time.process_time() - start)
    return [name, f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}"]


def measure_long_thread(meetings_path: Path) -> list[list[object]]:
    """Return the table rows for questions about one very long thread, and for its summary."""
    meetings = read_meetings(meetings_path)
    turns = [turn for meeting in meetings for turn in meeting.turns][:LONG_THREAD_MESSAGES]
    with open_temporary_library([MeetingThread("Meetings", turns)]) as library:
        calls = (
            partial(answer_question, library, question.text)
            for meeting in meetings[:5]
            for question in meeting.questions
        )
        return [
            measure_cpu_time(f"One thread of {LONG_THREAD_MESSAGES:,}", calls),
            measure_cpu_time("Summarising it", [partial(summarize_thread, library, 1)] * 3),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    records = map(json.loads, QUESTIONS_PATH.read_text(encoding="utf-8").splitlines())
    expected_phrases = {record["question"]: record["any_of"] for record in records}

    read_one_person = partial(
        mailboxes.read_enron_messages, options.data / "mail" / "enron-one-person.tar.xz"
    )
    with build_library(options.work / "one-person", read_one_person) as library:
        rows = [measure_quality(library, expected_phrases, max_words) for max_words in (250, 100)]
    print_table(["Words", "Answered", "Off-topic declined"], rows)

    def generate_large_mailbox() -> Iterable[bytes]:
        inboxes = mailboxes.read_enron_messages(options.data / "mail" / "enron-inboxes.tar.xz")
        return mailboxes.repeat_messages(list(inboxes), LARGE_LIBRARY_MESSAGES)

    with build_library(options.work / "large", generate_large_mailbox) as library:
        calls = (partial(answer_question, library, question) for question in expected_phrases)
        rows = [measure_cpu_time(f"{LARGE_LIBRARY_MESSAGES:,} messages", calls)]
        seconds = [
            measure_command(
                *STRIVE_COMMAND, "ask", question, "--library", library.directory
            ).seconds
            for question in expected_phrases
        ]

    rows += measure_long_thread(options.data / "questions" / "qmsum-val.jsonl.gz")
    print_table(["CPU seconds an answer", "Median", "Slowest"], rows)
    print(f"strive ask, start to exit: {statistics.median(seconds):.2f} s, {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
