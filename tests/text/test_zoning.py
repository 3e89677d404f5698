"""Every message here is model-written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.mail.message import Zone
from strive_desktop.text.authored import build_outline, extract_authored_text
from strive_desktop.text.zoning import split_into_zones

REQUEST = "Could you send me the budget?"
EARLIER_REQUEST = "Please book the venue."
GMAIL_ATTRIBUTION = "On Tue, 4 Mar 2025 at 09:12, Ana Silva <ana@example.org> wrote:"
HEADER_BLOCK = "From: Ana Silva\nSent: 04 March 2025 09:12\nTo: Bo Chen\nSubject: Venue"
DISCLAIMER = (
    "This email and any attachments are confidential. If you are not the\n"
    "intended recipient, please delete it and notify the sender."
)


def extract_text(text, subject="Re: Venue"):
    return extract_authored_text(text, split_into_zones(text, subject))


def get_scored_sentences(text, subject):
    """Return the authored sentences and the forwarded sentences of `text`."""
    _, spans, forwarded_count = build_outline(text, subject)
    sentences = [text[start:end] for start, end in spans]
    authored_count = len(spans) - forwarded_count
    return sentences[:authored_count], sentences[authored_count:]


@pytest.mark.parametrize(
    "quote_header",
    [
        GMAIL_ATTRIBUTION,
        "On Tue, Mar 4, 2025 at 9:12\u202fAM Ana Silva <\nana@example.org> wrote:",
        "On Tue, Mar 4, 2025 at 9:12 AM, Ana Silva <ana@example.org\n> wrote:",
        "    On Tuesday, March 4, 2025, 09:12:44 AM GMT, Ana <ana@example.org> wrote:  ",
        "On Tue, Mar 4, 2025 at 9:12 AM Friends of the Library <\nana@example.org> wrote:",
        "On Tue, Mar 4, 2025 at 9:12 AM Ana and Cy <ana@example.org> wrote:",
        "---- Ana Silva wrote ----",
        "Ana Silva <ana@example.org> schrieb am Fr., 28.\nApr. 2025 um 11:53 Uhr:",
        "Ana Silva <ana@example.org>, 4 Mar 2025 Sal, 09:12 tarihinde şunu\nyazdı:",
        "Dari: Ana\nDikirim: Selasa, 4 Maret 2025 09.12\nKepada: Bo\nSubjek: Venue",
        "Am 04.03.25 um 09:12 schrieb Ana Silva:",
        "Ana Silva <ana@example.org> schrieb am Di., 4. März\n2025, 09:12:",
        "Le mar. 4 mars 2025 à 09:12, Ana <ana@example.org> a écrit\xa0:",
        "El mar, 4 mar 2025 a las 9:12, Ana (<ana@example.org>) escribió:",
        "Il giorno 4 mar 2025, alle ore 09:12, Ana ha scritto:",
        "Op di 4 mrt 2025 om 09:12 schreef Ana <ana@example.org>:",
        "вт, 4 мар. 2025 г. в 09:12, Ana <ana@example.org>:",
        "2025年3月4日(火) 9:12 Ana <ana@example.org>:",
        "Ana <ana@example.org> 于2025年3月4日周二 09:12写道：",
        HEADER_BLOCK,
        f"{'_' * 32}\n{HEADER_BLOCK}",
        f" -----Original Message-----\n{HEADER_BLOCK}",
        "*From:* Ana\n*Sent:* Tuesday\n*To:* Bo\n*Subject:* Venue",
        "Von: Ana\nGesendet: Dienstag, 4. März 2025 09:12\nAn: Bo\nBetreff: Venue",
        "De\xa0: Ana\nEnvoyé\xa0: mardi 4 mars 2025 09:12\nÀ\xa0: Bo\nObjet\xa0: Venue",
        "发件人: Ana\n发送时间: 2025年3月4日 9:12\n收件人: Bo\n主题: Venue",
        "-------- Original message --------From: Ana <ana@example.org> Date: 3/4/25",
        "Ana Silva\n03/04/2025 09:12 AM\nTo: Bo Chen/HQ@HQ\ncc:  \nSubject: Venue",
        "Ana <ana@example.org> on 03/04/2025 09:12:44 AM\nTo: Bo\ncc:\n\nSubject: Venue",
        "    Ana Silva    To: Bo\n    03/04/2025   cc:\n    09:12 AM     Subject: Venue",
        '>>> "Ana Silva" <ana@example.org> 03/04/25 09:12AM >>>',
    ],
)
@pytest.mark.parametrize("quote_prefix", ["", "> "])
def test_excludes_quoted_history(quote_header, quote_prefix):
    text = f"{REQUEST}\n\n{quote_header}\n\n{quote_prefix}{EARLIER_REQUEST}\n"
    assert extract_text(text) == REQUEST
    assert get_scored_sentences(text, "Re: Venue") == ([REQUEST], [])


@pytest.mark.parametrize(
    "attribution",
    [
        "Missatge de Ana <ana@example.org> del dia dt., 4 de març 2025 a les 9:12:",
        "\u202bבתאריך 4 במרץ 2025 ב-9:12 מאת \u202aAna\u202c <\u202aana@example.org\u202c>:\u202c",
    ],
)
def test_excludes_attribution_in_unlisted_language(attribution):
    assert extract_text(f"{REQUEST}\n\n{attribution}\n> {EARLIER_REQUEST}") == REQUEST


@pytest.mark.parametrize("reply", ["2 copies by 14:00 thanks", "At 3pm, call Bo", "Le budget, stp"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_reply_with_date_like_start_is_not_merged_into_attribution(reply, gap):
    assert (
        extract_text(f"{reply}{gap}Ana Silva <ana@example.org> writes:\n> {EARLIER_REQUEST}")
        == reply
    )


def test_header_table_does_not_end_quoted_history():
    headers = "---- Replied Message ----\n| From | Ana |\n| Subject | Venue |"
    assert extract_text(f"{REQUEST}\n\n{headers}\n{EARLIER_REQUEST}") == REQUEST


@pytest.mark.parametrize("tag", ["**EXTERNAL** ", "(External) ", "EXT: ", "External Email - "])
def test_detects_subject_prefix_after_gateway_tag(tag):
    text = f"FYI\n\n{HEADER_BLOCK}\n\n{EARLIER_REQUEST}"
    assert get_scored_sentences(text, f"{tag}RE: Venue") == (["FYI"], [])
    assert get_scored_sentences(text, f"{tag}FW: Venue") == (["FYI"], [EARLIER_REQUEST])


def test_scores_comment_quoted_in_notification():
    text = f"Ana commented on your plan:\n> {REQUEST}"
    assert get_scored_sentences(text, "New comment")[1] == [REQUEST]
    assert get_scored_sentences(text, "Re: New comment")[1] == []


def test_detects_inline_attribution():
    assert extract_text(f"{REQUEST}{GMAIL_ATTRIBUTION}{EARLIER_REQUEST}") == REQUEST


@pytest.mark.parametrize(
    "ending",
    [
        "-- \nBo Chen\nQuestions? See our help pages.",
        "--\nBo Chen\nExample Ltd",
        "Sent from my iPhone",
        "Sent from my phone, please excuse typos.",
        "Get Outlook for Android<https://example.org/get>",
        "Von meinem iPad gesendet",
        "Sent from my Verizon, Samsung Galaxy smartphone",
        "Venues mailing list -- venues@example.org\nTo unsubscribe write to leave@example.org",
        "To view this discussion visit https://groups.example.org/d/msgid/venues/1.",
        "-- \nReply to this email directly or view it on GitHub:\nhttps://github.com/a/b\n"
        "You are receiving this because you were assigned.\n\nMessage ID: <1@example.org>",
        "Bo Chen\nHead of Finance\n+44 20 7946 0000\nbo@example.org",
        DISCLAIMER,
        f"{'*' * 40}\n{DISCLAIMER}\n{'*' * 40}",
        "Please consider the environment before printing this email.",
        "To unsubscribe from this list, send a blank email to leave@example.org.",
        "-- \nYou received this message because you are subscribed to the group Venues.",
        f"{'_' * 47}\nVenues mailing list\nvenues@example.org\nhttps://example.org/listinfo/venues",
        "Wenn Sie diese E-Mail irrtümlich erhalten haben, informieren Sie bitte den Absender.",
    ],
)
def test_excludes_signatures_and_footers(ending):
    assert extract_text(f"{REQUEST}\n\n{ending}\n") == REQUEST


@pytest.mark.parametrize(
    "banner",
    [
        "CAUTION: This email originated from outside the company. "
        "Do not click links unless you know the sender.",
        "[EXTERNAL] Do not click links or attachments unless you recognize the sender.",
        "You don't often get email from ana@example.org. Learn why this is important<https://x.org>",
        "ZjQcmQRYFpfptBannerStart\nReport Suspicious\nZjQcmQRYFpfptBannerEnd",
        "##- Please type your reply above this line -##",
    ],
)
def test_excludes_banner_and_keeps_following_text(banner):
    assert extract_text(f"{banner}\nSend the budget today.") == "Send the budget today."


def test_keeps_sign_off_and_name():
    text = f"{REQUEST}\n\nThanks,\nBo Chen\nHead of Finance\nTel: 020 7946 0000\n"
    assert extract_text(text) == f"{REQUEST}\n\nThanks,\nBo Chen"


@pytest.mark.parametrize(
    "text",
    [
        f"{GMAIL_ATTRIBUTION}\n> {EARLIER_REQUEST}\n\n{REQUEST}",
        f"Hi,\n\n{GMAIL_ATTRIBUTION}\n> {EARLIER_REQUEST}\nDone. {REQUEST}\n"
        "> And the band?\nBooked.",
        f"Hi,\n\n{GMAIL_ATTRIBUTION}\n\nAna,\n\n> {EARLIER_REQUEST}\n\n{REQUEST}",
        f"Hi,\n\n-----Original Message-----\n{HEADER_BLOCK}\n\n> {EARLIER_REQUEST}\n\n{REQUEST}",
        f"Done.\n\n-- \nBo Chen\nP.S. {REQUEST}",
        f"Done.\n\n-- \nBo Chen\n{REQUEST}",
        f"Done.\n\n-- \nBo Chen\n\n{REQUEST}\n\n{GMAIL_ATTRIBUTION}\n> {EARLIER_REQUEST}",
        f"Done.\n\nSent from my iPhone\n\n{REQUEST}",
        f"Done.\n\nThanks,\n{REQUEST}",
        f"Thanks,\nBo Chen\n020 7946 0000\nbo@example.org\n\n{REQUEST}",
        f"Notes\n--\n{REQUEST}",
        f"Done.\n\n{DISCLAIMER}\n{REQUEST}",
        f"{REQUEST} {DISCLAIMER}",
        f"Done.\n\n{'_' * 30}\n\n{REQUEST}",
        f"On Monday at 10:30 we need to discuss what the auditor wrote:\n\n{REQUEST}",
        f"On Monday, Ana wrote:\nthe venue is full.\n\n{REQUEST}",
        f"Invite for 4 March 2025 10:00 goes to Ana <ana@example.org>:\n\n{REQUEST}",
        f"From: London\nTo: Paris\nDate: 4 March\n\n{REQUEST}",
        f"To: All staff\nFrom: Facilities\nSubject: Parking\n\n{REQUEST}",
        f"From: the look of it, we are late.\n{REQUEST}",
    ],
)
def test_keeps_request_next_to_excluded_zones(text):
    authored, _ = get_scored_sentences(text, "Re: Venue")
    assert any(sentence.endswith(REQUEST) for sentence in authored)
    assert EARLIER_REQUEST not in authored


@pytest.mark.parametrize(
    "text",
    [
        "This email is confidential, so please do not forward it.",
        "Please keep this confidential and check who the intended recipient was.",
        "I think I received this message in error, can you resend it?",
        "If you did not receive this email, please tell me.",
        "I want to unsubscribe from the service, so please cancel it.",
        "Please do not reply to this email; approve the request in the portal.",
        "You are receiving this email because your training is overdue.",
        "Please have the signed copy\nsent by mail to Ana",
        "Please check why usage is\n>90% on the main disk.",
        "Please call her:\nAna Silva\n020 7946 0000",
        "Thanks,\nBo\n\nSign Here\nhttps://example.org/sign\nbo@example.org",
        "Please reply to this email directly with your choice.",
        "Hi Bo,\n\nShip it to\nAna Silva\n12 High Street\n020 7946 0000",
        "Hi,\n\nCall Ana Silva\n020 7946 0000",
        "Tasks\n--\nFix login page\nUpdate docs by Friday",
        "Agenda\n--\nThe slides go to Ana by Friday.",
    ],
)
def test_keeps_authored_text_that_resembles_other_zones(text):
    assert extract_text(text) == text


def test_excludes_overflow_of_rewrapped_quoted_line():
    quote = "> Please book the venue for the spring party and tell the caterers how"
    assert extract_text(f"Done.\n\n{quote}\nmany\n> are coming.") == "Done."


FORWARDS = [
    ("Venue", f"---------- Forwarded message ---------\n{HEADER_BLOCK}\n\n{EARLIER_REQUEST}"),
    ("Venue", f"-------- Message transféré --------\nSujet : Venue\nDe : Ana\n\n{EARLIER_REQUEST}"),
    (
        "Venue",
        "Begin forwarded message:\n\n"
        f"> From: ana@example.org\n> Subject: Venue\n>\n> {EARLIER_REQUEST}",
    ),
    (
        "Venue",
        f"> Begin forwarded message:\n>\n> From: Ana\n> Subject: Venue\n>\n> {EARLIER_REQUEST}",
    ),
    ("FW: Venue", f"{HEADER_BLOCK}\n\n{EARLIER_REQUEST}\n\n{DISCLAIMER}"),
    ("[EXT] WG: Venue", f"{HEADER_BLOCK}\n\n{EARLIER_REQUEST}\n\n{GMAIL_ATTRIBUTION}\n> {REQUEST}"),
    (
        "FW: Venue",
        f"{HEADER_BLOCK.replace('Venue', 'FW: Venue')}\n\n{HEADER_BLOCK}\n\n{EARLIER_REQUEST}",
    ),
    (
        "Venue",
        "----- Forwarded by Bo Chen/HQ on 03/04/2025 \n10:00 AM -----\n\n\n"
        "Ana Silva\n03/04/2025 09:12 AM\nTo: Bo Chen/HQ@HQ\ncc:\nSubject: Venue\n\n"
        f"{EARLIER_REQUEST}",
    ),
]


@pytest.mark.parametrize(("subject", "forward"), FORWARDS)
def test_scores_forward_below_short_note(subject, forward):
    assert get_scored_sentences(f"FYI\n\n{forward}", subject) == (["FYI"], [EARLIER_REQUEST])
    assert extract_text(f"FYI\n\n{forward}", subject) == "FYI"


@pytest.mark.parametrize(("subject", "forward"), FORWARDS)
def test_forward_without_note_returns_forwarded_content(subject, forward):
    assert extract_text(f"\n\nSent from my iPhone\n\n{forward}", subject) == EARLIER_REQUEST


@pytest.mark.parametrize(("subject", "forward"), FORWARDS)
def test_does_not_score_forward_below_long_note(subject, forward):
    note = "This is only background to the decision that we took last week. " * 5
    assert get_scored_sentences(f"{note}\n\n{forward}", subject)[1] == []


def test_scores_inline_answers_in_unprefixed_history():
    text = f"My comments are inline.\n\n{HEADER_BLOCK}\n\n{EARLIER_REQUEST}\nDone. {REQUEST}"
    assert REQUEST in get_scored_sentences(text, "RE: Venue")[1]


def test_scores_request_below_pasted_headers():
    text = f"This one bounced.\n\n{HEADER_BLOCK}\n\n{REQUEST}"
    assert get_scored_sentences(text, "Mail trouble") == (["This one bounced."], [REQUEST])


def test_empty_reply_has_no_scored_sentences():
    assert get_scored_sentences(f"{GMAIL_ATTRIBUTION}\n> {EARLIER_REQUEST}", "Re: Venue") == (
        [],
        [],
    )


FRAGMENTS = [
    REQUEST,
    GMAIL_ATTRIBUTION,
    HEADER_BLOCK,
    DISCLAIMER,
    "-- ",
    "--",
    "> ",
    ">",
    "\n",
    "\n",
    "\n",
    "\n\n",
    " ",
    "İ",
]
FRAGMENTS += [
    "Thanks,",
    "Bo Chen",
    "020 7946 0000",
    "P.S.",
    "Sent from my iPhone",
    "To: Bo",
    "wrote:",
]
FRAGMENTS += ["--- Forwarded message ---", "-----Original Message-----", "Begin forwarded message:"]
message_texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text()


@given(message_texts, st.sampled_from(["", "Re: x", "Fwd: x"]))
def test_segments_cover_text_and_contain_sentences(text, subject):
    segments, spans, forwarded_count = build_outline(text, subject)
    boundaries = [0, *(segment.end for segment in segments)]
    assert [segment.start for segment in segments] == boundaries[:-1]
    assert boundaries == sorted(set(boundaries))
    assert boundaries[-1] == len(text)
    for index, span in enumerate(spans):
        zone = Zone.AUTHORED if index < len(spans) - forwarded_count else Zone.FORWARDED
        assert any(
            segment.start <= span.start < span.end <= segment.end and segment.zone is zone
            for segment in segments
        )


@given(message_texts, st.sampled_from(["", "Re: x", "Fwd: x"]))
def test_keeps_opening_request_before_arbitrary_text(text, subject):
    assert get_scored_sentences(f"{REQUEST}\n\n{text}", subject)[0][0] == REQUEST


def test_keeps_every_labelled_mailex_request(shared_data):
    with (shared_data / "actions" / "mailex.jsonl").open(encoding="utf-8") as file:
        for message in map(json.loads, file):
            spans = build_outline(message["text"], message["subject"]).sentences
            for start, end in message["spans"]:
                assert any(span.start < end and start < span.end for span in spans), message["id"]
