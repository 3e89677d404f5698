"""Tests question answering with the shipped weights, on imported mail."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from typer.testing import CliRunner

from strive_desktop.cli.main import app
from strive_desktop.errors import StriveError
from strive_desktop.evaluation.meetings import read_meetings
from strive_desktop.evaluation.qa_experiment import evaluate_systems
from strive_desktop.qa.summarizer import AnswerSystem
from strive_desktop.services import question_retrieval
from strive_desktop.services.importing.importer import import_paths
from strive_desktop.services.question_answering import (
    answer_question,
    retrieve_candidates,
    summarize_thread,
)
from strive_desktop.storage import messages
from strive_desktop.storage.database import Library

LEASE = "The Denver lease runs out in March, and the landlord\nwants eight percent more."
DECISION = "We will renew for two years if they pay for the new carpet."
QUOTED = "> " + LEASE.replace("\n", "\n> ")
FORWARD = (
    "I went through the figures twice last night and I still cannot make the totals match. "
    * 3
    + "\n\n---------- Forwarded message ---------\nFrom: Ida Voss <ida@example.com>\n"
    "Date: Mon, 2 Mar 2026 09:00\nSubject: Crane\nTo: Lee Park <lee@example.com>\n\n"
    "The crane inspection is booked for the ninth of April."
)
MAIL = [
    ("Dana Ruiz", "Denver office", f"{LEASE}\n\n-- \nDana Ruiz\nHead of Walrus Affairs"),
    ("Lee Park", "Re: Denver office", f"{DECISION}\n\nOn Monday, Dana Ruiz wrote:\n{QUOTED}"),
    ("Omar Haddad", "Lunch", "The canteen serves lentil soup on Fridays from now on."),
    ("Omar Haddad", "Printer", "The printer on the second floor has jammed again today."),
    ("Lee Park", "Fwd: Crane", FORWARD),
]


def build_library(directory, mail, is_threaded=True):
    entries = []
    for index, (name, subject, text) in enumerate(mail):
        date = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(minutes=index)
        in_reply_to = f"In-Reply-To: <{index - 1}@example.com>\n" * (
            is_threaded and subject[:3] == "Re:"
        )
        entries.append(
            f"From x {date.ctime()}\nFrom: {name} <{name.split()[0]}@example.com>\n"
            f"To: all@example.com\nSubject: {subject}\nDate: {format_datetime(date)}\n"
            f"Message-ID: <{index}@example.com>\n{in_reply_to}\n{text}\n\n"
        )
    (directory / "mail.mbox").write_text("".join(entries), encoding="utf-8")
    library = Library(directory / "library")
    import_paths(library, [directory / "mail.mbox"])
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with build_library(tmp_path_factory.mktemp("questions"), MAIL) as library:
        yield library


def get_texts(sentences):
    return [sentence.text for sentence in sentences]


def test_answer_includes_the_reply_and_excludes_quotes_signatures_and_other_threads(library):
    sentences = answer_question(library, "What did we decide about the Denver lease?")
    assert get_texts(sentences) == [LEASE.replace("\n", " "), DECISION]
    assert [sentence.sender.name for sentence in sentences] == ["Dana Ruiz", "Lee Park"]
    stored = messages.load_message(library, sentences[0].message_id)
    assert stored.text[slice(*sentences[0].span)] == LEASE
    assert sentences[0].date == stored.date


@pytest.mark.parametrize(
    "question",
    [
        "How do I make a chocolate cake?",
        "What did we decide about the Lisbon lease?",
        "walrus affairs",
        "Who is he?",
        "When is the team meeting?",
        "What happened to the generator?",
        "",
        '"* ( NEAR \0',
        "lease before:2020",
    ],
)
def test_uncovered_question_gets_an_empty_answer(library, question):
    assert answer_question(library, question) == []


def test_search_operators_filter_the_messages(library):
    assert get_texts(answer_question(library, "What about Denver from:lee?")) == [DECISION]
    assert {sentence.sender.name for sentence in answer_question(library, "from:omar")} == {
        "Omar Haddad"
    }


def test_inflected_word_forms_match(library):
    assert get_texts(answer_question(library, "Do printers keep jamming?")) == [MAIL[3][2]]


def test_forwarded_text_after_a_long_note_is_a_candidate(library):
    by_text = {
        sentence.text: sentence
        for sentence in answer_question(library, "When is the crane inspection?")
    }
    assert by_text[FORWARD.splitlines()[-1]].sender_label.startswith("Forwarded by ")


def test_term_match_outranks_a_summary_like_sentence_in_a_short_thread(tmp_path):
    fact = "The deposit is 900 euros."
    generic_sentence = (
        "I think we need to make the design of the product easy to use for young people."
    )
    with build_library(tmp_path, [("Lee Park", "Notes", f"{generic_sentence} {fact}")]) as library:
        assert get_texts(answer_question(library, "How much is the deposit?", max_words=18)) == [
            fact
        ]


def test_answer_never_exceeds_max_words(library):
    assert get_texts(answer_question(library, "Denver lease", max_words=13)) == [DECISION]
    assert answer_question(library, "Denver lease", max_words=3) == []


def test_summary_uses_only_its_thread(library):
    reply_id = answer_question(library, "carpet from:lee")[0].message_id
    assert get_texts(summarize_thread(library, reply_id)) == [LEASE.replace("\n", " "), DECISION]
    assert summarize_thread(library, 999) == []


@pytest.mark.parametrize(
    "question",
    [
        "Summarize the whole conversation.",
        "What was discussed in the meetings?",
        "What are people generally saying?",
        "Any summaries?",
    ],
)
def test_summary_request_needs_no_topic(library, question):
    assert DECISION in get_texts(answer_question(library, question))


def test_framing_word_can_be_the_topic(tmp_path):
    meeting, generator = "The meeting is on Tuesday at ten.", "The generator broke down at night."
    mail = [("Lee Park", "Tuesday", meeting), ("Dana Ruiz", "Power", generator), *MAIL[2:4]]
    with build_library(tmp_path, mail) as library:
        assert get_texts(answer_question(library, "When is the meeting?")) == [meeting]
        assert get_texts(answer_question(library, "What happened to the generator?")) == [generator]


def test_name_spelt_like_a_function_word_is_a_topic(tmp_path):
    text = "The ladder is in the shed behind the office."
    with build_library(tmp_path, [("Don Park", "Ladder", text), *MAIL[2:4]]) as library:
        assert get_texts(answer_question(library, "What did Don say?")) == [text]
        assert not answer_question(library, "What did Will say?")


def test_question_over_the_word_limit_is_rejected(library):
    with pytest.raises(StriveError, match="at most 100 words"):
        answer_question(library, "lease " * 101)


def test_empty_library_gives_an_empty_answer(tmp_path):
    with Library(tmp_path) as library:
        assert (
            answer_question(library, "Denver lease") == answer_question(library, "Summarise") == []
        )


@pytest.mark.parametrize("subject", ["Minutes", ""])
def test_unthreaded_messages_under_one_subject_are_context(tmp_path, subject):
    mail = [("Dana Ruiz", subject, LEASE), ("Lee Park", subject, DECISION), MAIL[2]]
    with build_library(tmp_path, mail, is_threaded=False) as library:
        assert get_texts(answer_question(library, "Denver lease"))[1:] == [DECISION]


def test_sentence_limits_keep_the_candidates_nearest_the_terms(tmp_path, monkeypatch):
    monkeypatch.setattr(question_retrieval, "MAX_TOTAL_SENTENCES", 40)
    monkeypatch.setattr(question_retrieval, "MAX_SENTENCES_PER_MESSAGE", 30)
    filler = [f"Shelf number {index} has been counted." for index in range(100)]
    mail = [("Lee Park", "Re: Stock", text) for text in filler]
    mail[50] = ("Dana Ruiz", "Re: Stock", " ".join([*filler, LEASE, DECISION, *filler]))
    with build_library(tmp_path, mail) as library:
        texts = get_texts(retrieve_candidates(library, "Denver lease").sentences)
    assert len(texts) <= 40
    assert {DECISION, filler[49], filler[51]} <= set(texts)


def test_each_piped_question_prints_one_json_line(library):
    arguments = ["ask", "-", "--json", "--library", str(library.directory)]
    result = CliRunner().invoke(app, arguments, input="\ufefflentil soup?\r\n\nzebras?\n")
    soup, zebras = map(json.loads, result.stdout.splitlines())
    assert (soup["question"], soup["sentences"][0]["text"]) == ("lentil soup?", MAIL[2][2])
    assert messages.load_message(library, soup["sentences"][0]["id"]).subject == "Lunch"
    assert zebras == {"question": "zebras?", "sentences": []}


def test_piped_questions_in_utf_16_are_rejected(library):
    arguments = ["ask", "-", "--library", str(library.directory)]
    with pytest.raises(StriveError, match="Save them as UTF-8"):
        CliRunner().invoke(app, arguments, "soup?".encode("utf-16-le"), catch_exceptions=False)


def test_text_output_shows_sender_and_date_or_a_no_answer_notice(library):
    def run_ask(question):
        return (
            CliRunner().invoke(app, ["ask", question, "--library", str(library.directory)]).stdout
        )

    assert run_ask("lentil soup").startswith("Omar Haddad, 2026-03-02")
    assert run_ask("zebras").startswith("Nothing")


MEETING = {
    "id": "m",
    "documents": [{"from": "Zoë, chair \ud83d", "text": DECISION}],
    "questions": [{"question": text, "references": [DECISION]} for text in ("carpet", "zebras")],
}


def test_evaluation_scores_an_unanswered_question_as_zero(tmp_path):
    (tmp_path / "m.jsonl").write_text(json.dumps(MEETING), encoding="utf-8")
    results = evaluate_systems(read_meetings(tmp_path / "m.jsonl"), 100)
    assert [result[:4] for result in results] == [
        (system, 0.5, 0.5, 0.5) for system in AnswerSystem
    ]


def test_meetings_are_read_from_gzipped_utf_16(tmp_path):
    (tmp_path / "m.jsonl").write_text(json.dumps(MEETING), encoding="utf-8")
    (tmp_path / "M.GZ").write_bytes(gzip.compress(json.dumps(MEETING).encode("utf-16")))
    assert read_meetings(tmp_path / "M.GZ") == read_meetings(tmp_path / "m.jsonl")


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"documents": None}, 'lists of "documents"'),
        ({"documents": [{"from": "Lee", "text": None}]}, '"text" as strings'),
        ({"questions": [{"question": "Why?", "references": "Rent."}]}, "a list of strings"),
        ({"questions": [{"question": "Why?", "references": [None]}]}, "a list of strings"),
        ({"questions": [{"question": "Why?", "references": [], "relevant": [0]}]}, '"relevant"'),
    ],
)
def test_invalid_meeting_is_rejected_with_its_line_number_and_cause(tmp_path, overrides, cause):
    lines = map(json.dumps, [MEETING, MEETING | overrides])
    (tmp_path / "m.jsonl").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(StriveError, match=f"line 2: .*{cause}"):
        read_meetings(tmp_path / "m.jsonl")


def test_default_system_beats_the_baselines_on_held_out_meetings(shared_data):
    meetings = read_meetings(shared_data / "questions" / "qmsum-val.jsonl.gz")
    short_meetings = [meeting for meeting in meetings if len(meeting.turns) < 250][:3]
    rouge_2 = {result.system: result.rouge_2 for result in evaluate_systems(short_meetings, 100)}
    assert (
        rouge_2[AnswerSystem.STRIVE]
        > 1.15 * rouge_2[AnswerSystem.SMOOTHED_TF_IDF]
        > rouge_2[AnswerSystem.LEAD]
    )
