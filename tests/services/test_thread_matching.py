from collections import defaultdict

import pytest

from strive_desktop.storage import messages
from tests.mailboxes import (
    OWN_ADDRESS,
    build_message,
    import_messages,
    list_names,
    load_named_message,
)

DANA = "dana@work.example"
GMAIL_THREAD_ID = "9" * 20

ONE_THREAD_CASES = {
    "reference-chain": [
        build_message("a"),
        build_message("b", References="<a>"),
        build_message("c", In_Reply_To="<b>"),
    ],
    "missing-parent": [
        build_message("a", References="<missing>"),
        build_message("b", References="<missing>"),
    ],
    "reference-cycle": [build_message("a", References="<b>"), build_message("b", References="<a>")],
    "gmail-thread-id": [
        build_message("a", X_GM_THRID=GMAIL_THREAD_ID),
        build_message("b", X_GM_THRID=GMAIL_THREAD_ID),
    ],
    "subject-and-participants": [
        build_message("a"),
        build_message("b", sender=OWN_ADDRESS, to=DANA, day=1, Subject="AW: Re: A"),
    ],
}
TWO_THREAD_CASES = {
    "different-participants": [
        build_message("a"),
        build_message("b", sender="x@y.example", day=1, Subject="Re: a"),
    ],
    "late-reply": [build_message("a"), build_message("b", day=200, Subject="Re: a")],
    "no-reply-prefix": [build_message("a"), build_message("b", day=7, Subject="a")],
    "empty-subject": [build_message("a", Subject="Re:"), build_message("b", day=1, Subject="Re:")],
}

in_both_orders = pytest.mark.parametrize("order", [list, reversed], ids=["forward", "reversed"])


def import_separately(library, mails):
    for index, data in enumerate(mails):
        import_messages(library, data, name=f"{index}.mbox")


def list_thread_sizes(library):
    names_by_thread = defaultdict(set)
    for name in list_names(library):
        names_by_thread[load_named_message(library, name).thread].add(name)
    return [len(names) for names in names_by_thread.values()]


@in_both_orders
@pytest.mark.parametrize("case", ONE_THREAD_CASES)
def test_related_messages_share_a_thread(library, case, order):
    mails = ONE_THREAD_CASES[case]
    import_separately(library, order(mails))
    assert list_thread_sizes(library) == [len(mails)]


@in_both_orders
@pytest.mark.parametrize("case", TWO_THREAD_CASES)
def test_equal_subject_alone_does_not_merge_threads(library, case, order):
    import_separately(library, order(TWO_THREAD_CASES[case]))
    assert list_thread_sizes(library) == [1, 1]


def test_long_reply_chain_is_one_thread(library):
    template = build_message("NAME", "Noted.", In_Reply_To="<PARENT>")
    chain = [
        template.replace(b"NAME", b"m%d" % i).replace(b"PARENT", b"m%d" % (i + 1))
        for i in range(2000)
    ]
    import_messages(library, *chain[::2], *chain[1::2])
    assert len(messages.get_thread_ids(library, 1)) == 2000
