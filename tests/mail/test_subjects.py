import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.mail import subjects

REQUEST = "Can you sign the lease?"


@pytest.mark.parametrize(
    "prefix",
    [
        "Re: ",
        "RE : ",
        "AW: ",
        "Re[2]: ",
        "[tenants] SV: ",
        "**EXTERNAL** Re: ",
        "Fwd: Re: ",
        "回复：",
        "Automatic reply: ",
        "Undeliverable: ",
    ],
)
def test_response_prefix_is_detected(prefix):
    assert subjects.is_response(prefix + REQUEST)


@pytest.mark.parametrize("prefix", ["", "Fwd: ", "[tenants] ", "Reminder: ", "Question re: "])
def test_other_prefix_is_not_a_response(prefix):
    assert not subjects.is_response(prefix + REQUEST)


@given(st.lists(st.sampled_from(["Re: ", "FW: ", "[tenants] AW: ", "Re[3]: ", "[EXT] WG:"])))
def test_any_sequence_of_prefixes_is_split_off(prefixes):
    actual_prefixes, original_subject = subjects.split_prefixes(
        "".join(prefixes) + f"[tenants] {REQUEST}"
    )
    assert (bool(actual_prefixes), original_subject.strip()) == (bool(prefixes), REQUEST)
