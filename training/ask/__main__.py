"""Rebuilds resources/ask.npz: python -m training.ask MEETINGS MAIL..."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from strive_desktop.evaluation.meetings import read_meetings
from strive_desktop.mail.message import Message, RawMessage
from strive_desktop.mail.parsing import parse_message
from strive_desktop.qa.summarizer import WEIGHTS_PATH, Summarizer
from strive_desktop.ranking.serialization import to_arrays
from strive_desktop.sources import files
from strive_desktop.text.authored import extract_authored_text
from strive_desktop.text.zoning import split_into_zones
from training.ask.ensembles import EstimatedExample, fit_ensembles
from training.ask.estimators import fit_pool_estimator
from training.ask.examples import build_examples
from training.ask.lexicon import fit_lexicon

_MAX_TEXT_CHARACTERS = 2500  # so that newsletters do not outweigh personal mail


def read_authored_texts(directory: Path) -> Iterator[str]:
    for file in files.list_mail_files(directory):
        for raw in files.read_messages(file) if isinstance(file, files.MailFile) else ():
            if isinstance(raw, RawMessage) and isinstance(message := parse_message(raw), Message):
                text = extract_authored_text(
                    message.text, split_into_zones(message.text, message.subject)
                )
                yield text[:_MAX_TEXT_CHARACTERS]


def main(
    meetings: Annotated[Path, typer.Argument(help="QMSum's training split.")],
    mail: Annotated[list[Path], typer.Argument(help="Unlabelled mail, for the word vectors.")],
    output: Path = WEIGHTS_PATH,
) -> None:
    training_meetings = read_meetings(meetings)
    texts = [" ".join(turn.text for turn in meeting.turns) for meeting in training_meetings]
    texts += (text for directory in mail for text in read_authored_texts(directory))
    lexicon = fit_lexicon(texts)
    examples = list(build_examples(training_meetings, lexicon))
    estimator, estimates = fit_pool_estimator(examples)
    ensembles = fit_ensembles(list(map(EstimatedExample, examples, estimates, strict=True)))
    summarizer = Summarizer(lexicon, ensembles, estimator)
    np.savez_compressed(output, allow_pickle=False, **to_arrays(summarizer))


if __name__ == "__main__":
    typer.run(main)
