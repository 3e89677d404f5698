"""Learn the abbreviations and sentence starters in resources/punkt.json.

python -m training.punkt [--data ../shared/data]
"""

import argparse
import email
import json
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nltk.tokenize.punkt import PunktTrainer

from strive_desktop.text.authored import extract_authored_text
from strive_desktop.text.sentences import PUNKT_PARAMETERS_PATH
from strive_desktop.text.zoning import split_into_zones

MAX_TEXT_CHARACTERS = 2000  # per message, so that newsletters do not dominate the corpus
_MIN_FOLLOWER_COUNT = 5  # distinct words after an abbreviation
_MIN_STARTER_COUNT = 20  # occurrences at the start of a sentence
# Too rare in this corpus to be learnt, or too often at the end of a sentence.
_KNOWN_ABBREVIATIONS = {
    "etc", "attn", "ave", "fig", "tel", "mon", "tue", "thu", "thurs", "jun", "jul",
    "mt", "bzw", "ca", "usw", "ggf", "evtl", "inkl", "nr", "sra", "mme",
}  # fmt: skip


class RawEnronMessage(NamedTuple):
    file_name: str
    subject: str
    date_header: str
    text: str

    @property
    def authored(self) -> str:
        return extract_authored_text(self.text, split_into_zones(self.text, self.subject))


def read_enron_messages(archive_path: Path) -> Iterator[RawEnronMessage]:
    """Yield messages with their bodies as stored, so offsets do not depend on Strive's parser."""
    with tarfile.open(archive_path, "r|xz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                message = email.message_from_string(file.read().decode("cp1252", "replace"))
                yield RawEnronMessage(
                    file_name=member.name.partition("/")[2],
                    subject=message.get("subject", ""),
                    date_header=message.get("date", ""),
                    text=str(message.get_payload()).replace("\r\n", "\n"),
                )


def train_punkt(corpus: str) -> PunktTrainer:
    trainer = PunktTrainer()
    # Punkt rejects an abbreviation that also occurs without a full stop, as nearly all do in mail.
    trainer.IGNORE_ABBREV_PENALTY = True
    trainer.ABBREV = 0.1
    trainer.train(corpus)
    return trainer


def learn_sentence_starters(corpus: str) -> set[str]:
    """Return the words of `corpus` that are capitalised after a full stop and seldom elsewhere.

    This is Punkt's orthographic heuristic with "never" relaxed to "seldom": in a corpus of this
    size, every common word occurs capitalised in mid-sentence.
    """
    initial_counts = Counter(
        word.lower() for word in re.findall(r"[a-z]{3}[.?!]\s+([A-Z][a-z]*)\b", corpus)
    )
    internal_counts = Counter(re.findall(r"(?<=[a-z] )[A-Za-z][a-z]*\b", corpus))
    return {"i"} | {
        word
        for word, count in initial_counts.items()
        if count >= _MIN_STARTER_COUNT
        and internal_counts[word] > 9 * internal_counts[word.capitalize()]
    }


def learn_abbreviations(corpus: str, candidates: set[str], sentence_starters: set[str]) -> set[str]:
    """Return the words whose full stop seldom ends a sentence, judged by their distinct followers.

    Punkt's `candidates` need only weak evidence. Any other word ("Jan", usually written without a
    full stop) must mostly be followed by a number or a lower-case word.
    """
    followers_by_word = defaultdict(set)
    for word, follower in re.findall(r"(?<![^\s(])([A-Za-z]{2,6})\.(?= +(\w+))", corpus):
        followers_by_word[word.lower()].add(follower)

    def is_abbreviation(word: str, followers: set[str]) -> bool:
        boundary_count = sum(
            follower[0].isupper() and follower.lower() in sentence_starters
            for follower in followers
        )
        continuation_count = sum(not follower[0].isupper() for follower in followers)
        if (
            word in candidates
            and len(followers) >= _MIN_FOLLOWER_COUNT
            and boundary_count < len(followers) / 3
        ):
            return True
        return (
            continuation_count >= _MIN_FOLLOWER_COUNT
            and continuation_count > len(followers) / 2
            and word not in sentence_starters
        )

    return {
        word for word, followers in followers_by_word.items() if is_abbreviation(word, followers)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    messages = read_enron_messages(parser.parse_args().data / "mail" / "enron-inboxes.tar.xz")
    corpus = "\n\n".join(
        dict.fromkeys(message.authored[:MAX_TEXT_CHARACTERS] for message in messages)
    )
    sentence_starters = learn_sentence_starters(corpus)
    candidates = train_punkt(corpus).get_params().abbrev_types
    abbreviations = learn_abbreviations(corpus, candidates, sentence_starters)
    parameters = {
        "abbreviations": sorted(abbreviations | _KNOWN_ABBREVIATIONS),
        "starters": sorted(sentence_starters),
    }
    PUNKT_PARAMETERS_PATH.write_text(json.dumps(parameters, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
