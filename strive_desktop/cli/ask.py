"""`strive ask`, and the ROUGE table of `strive evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from strive_desktop.cli.console import (
    JsonOption,
    LibraryOption,
    join_query_words,
    open_library,
    print_json,
    print_result,
    show_progress_bar,
)
from strive_desktop.errors import StriveError

# Every command imports this module, so the model code must load only on use.
lazy from strive_desktop.evaluation.meetings import read_meetings
lazy from strive_desktop.evaluation.qa_experiment import RougeResult, evaluate_systems
lazy from strive_desktop.qa.summarizer import DEFAULT_SYSTEM
lazy from strive_desktop.services.question_answering import AnswerSentence, answer_question


def ask_question(
    question: Annotated[
        list[str],
        typer.Argument(help="Search operators narrow it. With -, reads a question a line."),
    ],
    max_words: Annotated[
        int, typer.Option("--words", min=1, help="The most words in an answer.")
    ] = 250,
    as_json: JsonOption = False,
    library_directory: LibraryOption = None,
) -> None:
    """Answer a question with sentences from your mail."""
    is_piped = question == ["-"]
    with open_library(library_directory) as library:
        for line in sys.stdin if is_piped else [join_query_words(question)]:
            if "\0" in line:  # UTF-16 input, in which each letter would be parsed as a word
                raise StriveError("The questions are not UTF-8 text. Save them as UTF-8.")
            question_text = line.lstrip("\ufeff").strip()
            if is_piped and not question_text:
                continue
            sentences = answer_question(library, question_text, max_words)
            if as_json:
                records = [_build_sentence_record(sentence) for sentence in sentences]
                print_json({"question": question_text, "sentences": records})
            else:
                answer = _format_answer(sentences)
                print_result(f"{question_text}\n{answer}\n" if is_piped else answer)
            sys.stdout.flush()  # a program may wait for this answer before its next question


def evaluate_questions(path: Path, max_words: int, as_json: bool) -> None:
    """Print each system's ROUGE on the meetings in `path`, a file in QMSum's format."""
    with show_progress_bar() as on_progress:
        results = evaluate_systems(read_meetings(path), max_words, on_progress)
    if as_json:
        for result in results:
            print_json(_build_result_record(result, max_words))
    else:
        _print_rouge_table(results, max_words)


def _build_sentence_record(sentence: AnswerSentence) -> dict[str, object]:
    return {
        "text": sentence.text,
        "id": sentence.message_id,
        "from": sentence.sender.name or sentence.sender.email,
        "date": sentence.date.isoformat(),
        "span": sentence.span,
        "forwarded": sentence.is_forwarded,
    }


def _format_answer(sentences: list[AnswerSentence]) -> str:
    lines, previous_source = [], None
    for sentence in sentences:
        source = sentence.message_id, sentence.is_forwarded
        if source != previous_source:
            lines.append(
                f"{sentence.sender_label}, {sentence.date:%Y-%m-%d} [{sentence.message_id}]"
            )
        lines.append(f"  {sentence.text}")
        previous_source = source
    return "\n".join(lines) or "Nothing in your mail answers that."


def _build_result_record(result: RougeResult, max_words: int) -> dict[str, object]:
    return {
        "system": result.system,
        "rouge_1": result.rouge_1,
        "rouge_2": result.rouge_2,
        "rouge_su": result.rouge_su,
        "rouge_2_error": result.rouge_2_error,
        "questions": result.question_count,
        "words": max_words,
        "default": result.system is DEFAULT_SYSTEM,
    }


def _print_rouge_table(results: list[RougeResult], max_words: int) -> None:
    question_count = results[0].question_count
    print_result(f"F-scores on {question_count} questions, with answers of up to {max_words} words")
    print_result(f"{'System':<18}{'ROUGE-1':>9}{'ROUGE-2':>18}{'ROUGE-SU':>10}")
    for result in results:
        name = f"{result.system} (default)" if result.system is DEFAULT_SYSTEM else result.system
        rouge_2 = f"{result.rouge_2:.4f} ± {result.rouge_2_error:.4f}"
        print_result(f"{name:<18}{result.rouge_1:>9.4f}{rouge_2:>18}{result.rouge_su:>10.4f}")
