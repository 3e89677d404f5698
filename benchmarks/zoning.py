"""Compare zoning with other parsers and sentence splitting with Punkt, and time both.

pip install email-reply-parser mail-parser-reply quotequail  # optional, for the comparison
python -m benchmarks.zoning [--data ../shared/data]
"""

import argparse
import email
import email.policy
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktTrainer

# These are optional. A missing one raises ImportError on first use, in `load_parsers`.
lazy import email_reply_parser
lazy import mailparser_reply
lazy import quotequail
lazy from mailparser_reply.constants import MAIL_LANGUAGES

from benchmarks.measurement import print_table
from strive_desktop.mail.html_text import convert_html
from strive_desktop.text.authored import build_outline, extract_authored_text
from strive_desktop.text.sentences import find_sentence_spans
from strive_desktop.text.zoning import split_into_zones
from training.punkt import MAX_TEXT_CHARACTERS, RawEnronMessage, read_enron_messages

type ReplyParser = Callable[[str], str]


class ZoningFixture(NamedTuple):
    name: str
    text: str
    accepted_outputs: tuple[str, ...]


def load_discourse_fixtures(formats_directory: Path) -> Iterator[ZoningFixture]:
    directory = formats_directory / "discourse-email-reply-trimmer" / "test"
    for path in sorted((directory / "emails").iterdir()):
        expected = (directory / "trimmed" / path.name).read_text(encoding="utf-8")
        yield ZoningFixture(path.stem, path.read_text(encoding="utf-8"), (expected,))


def load_talon_reply_fixtures(formats_directory: Path) -> Iterator[ZoningFixture]:
    """Accept each reply with or without its signature, which Talon strips in a separate step."""
    directory = formats_directory / "talon" / "tests" / "fixtures"
    for path in sorted((directory / "standard_replies").glob("*.eml")):
        message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        signed_replies = [
            reply_path.read_text(encoding="utf-8")
            for reply_path in path.parent.glob(f"{path.stem}_reply_text")
        ]
        text = message.get_body(["plain"]).get_content().replace("\r\n", "\n")
        yield ZoningFixture(path.name, text, ("Hello", *signed_replies))
    for path in sorted((directory / "html_replies").iterdir()):
        text = convert_html(path.read_text(encoding="utf-8")).text
        yield ZoningFixture(path.name, text, ("Hi. I am fine. Thanks, Alex",))


def load_talon_signature_fixtures(formats_directory: Path) -> Iterator[ZoningFixture]:
    directory = formats_directory / "talon/tests/fixtures/signature/emails/stripped"
    for body_path in sorted(directory.glob("*_body")):
        name = body_path.name.removesuffix("_body")
        body, signature = (
            path.read_text(encoding="utf-8").replace("#sig#", "").strip()
            for path in (body_path, directory / f"{name}_signature")
        )
        yield ZoningFixture(name, body, (body.removesuffix(signature),))


def parse_with_strive(text: str) -> str:
    return extract_authored_text(text, split_into_zones(text))


def load_parsers() -> dict[str, ReplyParser]:
    """Return Strive's parser and the installed third-party parsers, by name."""
    parsers: dict[str, ReplyParser] = {"Strive": parse_with_strive}
    with suppress(ImportError):
        parsers["email-reply-parser"] = email_reply_parser.EmailReplyParser.parse_reply
    with suppress(ImportError):
        parser = mailparser_reply.EmailReplyParser(languages=list(MAIL_LANGUAGES))
        parsers["mail-parser-reply"] = lambda text: "".join(
            reply.body for reply in parser.read(text).replies[:1]
        )
    with suppress(ImportError):
        split_quotes = quotequail.quote
        parsers["quotequail"] = lambda text: "".join(
            part for is_authored, part in split_quotes(text, quote_intro_line=True) if is_authored
        )
    return parsers


def passes_fixture(parser: ReplyParser, fixture: ZoningFixture) -> bool:
    """Compare only the words outside ">" lines, which Discourse keeps above an inline reply."""

    def get_unquoted_words(text: str) -> list[str]:
        return " ".join(line for line in text.split("\n") if not line.startswith(">")).split()

    actual = get_unquoted_words(parser(fixture.text))
    return actual in map(get_unquoted_words, fixture.accepted_outputs)


def measure_min_microseconds(function: Callable[..., object], *arguments: str) -> float:
    """Return the minimum time of three calls, to exclude interference from other processes."""
    durations = []
    for _ in range(3):
        start = time.perf_counter()
        function(*arguments)
        durations.append(time.perf_counter() - start)
    return min(durations) * 1e6


def compare_parsers(formats_directory: Path, messages: list[RawEnronMessage]) -> None:
    loaders = load_discourse_fixtures, load_talon_reply_fixtures, load_talon_signature_fixtures
    suites = [list(loader(formats_directory)) for loader in loaders]
    rows = []
    for name, parser in load_parsers().items():
        scores = [
            f"{sum(passes_fixture(parser, fixture) for fixture in suite)}/{len(suite)}"
            for suite in suites
        ]
        mean_microseconds = statistics.mean(
            measure_min_microseconds(parser, message.text) for message in messages
        )
        rows.append([name, *scores, f"{mean_microseconds:.0f}"])
    print_table(["Parser", "Discourse", "Talon replies", "Talon signatures", "µs"], rows)
    failed_names = [
        fixture.name
        for suite in suites
        for fixture in suite
        if not passes_fixture(parse_with_strive, fixture)
    ]
    print("Strive differs on", *failed_names)


def time_outline(messages: list[RawEnronMessage]) -> None:
    durations = [
        measure_min_microseconds(build_outline, message.text, message.subject)
        for message in messages
    ]
    mean, median = statistics.mean(durations), statistics.median(durations)
    print(f"outline: mean {mean:.0f} µs, median {median:.0f} µs")
    for label, prefix in (("prefixed", "> "), ("unprefixed", "")):
        line = f"{prefix}Here is a line of an earlier message, about as long as most are.\n"
        attribution = "On 4 Mar 2025 at 09:12, Ana <ana@example.org> wrote:"
        text = f"Can you call me?\n\n{attribution}\n{line * 310}"
        duration = measure_min_microseconds(build_outline, text, "Re: Call")
        print(f"a reply above 20 KB of {label} history: {duration:.0f} µs")


def compare_with_punkt(parameters: PunktParameters, messages: list[RawEnronMessage]) -> None:
    """Print the agreement at each ".", "?" or "!" inside a paragraph, which both classify."""
    tokenizer = PunktSentenceTokenizer(parameters)
    candidate_count = disagreement_count = 0
    for text in {message.authored for message in messages}:
        for paragraph in text.split("\n\n"):
            candidates = {
                offset
                for offset, character in enumerate(paragraph.rstrip()[:-1], start=1)
                if character in ".?!" and paragraph[offset].isspace()
            }
            strive_boundaries = {end for _, end in find_sentence_spans(paragraph)}
            punkt_boundaries = {end for _, end in tokenizer.span_tokenize(paragraph)}
            candidate_count += len(candidates)
            disagreement_count += len(candidates & (strive_boundaries ^ punkt_boundaries))
    agreement = 1 - disagreement_count / candidate_count
    print(f"agreement with Punkt: {agreement:.1%} of {candidate_count} candidate boundaries")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data_directory = parser.parse_args().data
    inbox_messages = read_enron_messages(data_directory / "mail" / "enron-inboxes.tar.xz")
    sample = list(islice(inbox_messages, 0, None, 8))
    compare_parsers(data_directory / "formats", sample[::10])
    time_outline(sample)
    trainer = PunktTrainer(
        "\n\n".join(message.authored[:MAX_TEXT_CHARACTERS] for message in sample)
    )
    held_out = list(read_enron_messages(data_directory / "mail" / "enron-one-person.tar.xz"))
    compare_with_punkt(trainer.get_params(), held_out)


if __name__ == "__main__":
    main()
