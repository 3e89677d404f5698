"""Table 1 of Chali, Hasan and Mojahid: each system's ROUGE F-scores against reference answers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from strive_desktop.errors import StriveError
from strive_desktop.evaluation.meetings import (
    Meeting,
    MeetingQuestion,
    MeetingThread,
    open_temporary_library,
)
from strive_desktop.qa.rouge import compute_rouge_n, compute_rouge_su
from strive_desktop.qa.stemming import extract_stems
from strive_desktop.qa.summarizer import AnswerSystem, load_summarizer
from strive_desktop.services.progress import Progress, ProgressCallback, Stage, ignore_progress
from strive_desktop.services.question_answering import retrieve_candidates
from strive_desktop.storage.database import Library


class RougeResult(NamedTuple):
    """One system's mean F-scores. A question that gets no answer scores zero."""

    system: AnswerSystem
    rouge_1: float
    rouge_2: float
    rouge_su: float
    rouge_2_error: float  # the standard error of `rouge_2`
    question_count: int


def evaluate_systems(
    meetings: Sequence[Meeting], max_words: int, on_progress: ProgressCallback = ignore_progress
) -> list[RougeResult]:
    """Score every system on `meetings`, each imported as one thread into its own library."""
    scores = []
    for index, meeting in enumerate(meetings):
        on_progress(Progress(Stage.ANSWERING, index / len(meetings)))
        with open_temporary_library([MeetingThread(meeting.id, meeting.turns)]) as library:
            scores += [
                list(_score_systems(library, question, max_words))
                for question in meeting.questions
                if question.references
            ]
    if not scores:
        raise StriveError("There is no question with a reference answer to score against.")
    means, errors = np.mean(scores, axis=0), np.std(scores, axis=0) / np.sqrt(len(scores))
    return [
        RougeResult(system, rouge_1, rouge_2, rouge_su, rouge_2_error, len(scores))
        for system, (rouge_1, rouge_2, rouge_su), (_, rouge_2_error, _) in zip(
            AnswerSystem, means.tolist(), errors.tolist(), strict=True
        )
    ]


def compute_f_scores(answer: str, references: Sequence[str]) -> list[float]:
    """Return ROUGE-1, ROUGE-2 and ROUGE-SU4 of `answer`, each averaged over `references`."""
    answer_stems = extract_stems(answer)
    scores = [
        (
            compute_rouge_n(answer_stems, reference_stems, 1).f_score,
            compute_rouge_n(answer_stems, reference_stems, 2).f_score,
            compute_rouge_su(answer_stems, reference_stems).f_score,
        )
        for reference_stems in map(extract_stems, references)
    ]
    return list(np.mean(scores, axis=0))


def _score_systems(
    library: Library, question: MeetingQuestion, max_words: int
) -> Iterator[list[float]]:
    """Yield the F-scores of each `AnswerSystem` on `question`."""
    if (candidates := retrieve_candidates(library, question.text)) is None:
        yield from (compute_f_scores("", question.references) for _ in AnswerSystem)
        return
    summarizer = load_summarizer()
    estimates = summarizer.compute_estimates(candidates.question, candidates.pool)
    for system in AnswerSystem:
        rows = summarizer.select_answer(estimates, max_words, system)
        answer = " ".join(candidates.sentences[row].text for row in rows)
        yield compute_f_scores(answer, question.references)
