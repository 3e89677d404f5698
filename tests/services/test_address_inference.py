from strive_desktop.services import commands
from strive_desktop.storage import identities
from strive_desktop.storage.list_queries import View
from tests.mailboxes import NEWS, OWN_ADDRESS, build_message, import_messages, list_names

DANA = "dana@work.example"


def build_from_distinct_senders(count, **headers):
    return [build_message(f"m{i}", NEWS, f"p{i}@work.example", **headers) for i in range(count)]


def test_dominant_recipient_is_inferred_as_own_until_corrected(library):
    received = build_from_distinct_senders(4)
    sent = build_message("sent", sender=OWN_ADDRESS, to=DANA)
    note_to_self = build_message("note", sender=OWN_ADDRESS)
    import_messages(library, *received, sent, note_to_self)
    assert list_names(library, View.NEEDS_ACTION) == ["note"]

    commands.set_own_addresses(library, {OWN_ADDRESS.upper(): False})
    import_messages(library, *received, name="again.mbox")
    assert sorted(list_names(library, View.NEEDS_ACTION)) == ["note", "sent"]


def test_no_address_is_inferred_from_only_two_correspondents(library):
    received = [build_message(f"m{i}") for i in range(5)]
    import_messages(library, *received, build_message("reply", sender=OWN_ADDRESS, to=DANA))
    assert identities.get_own_addresses(library) == []


def test_recipient_of_replies_to_all_is_not_inferred_as_own(library):
    replies = build_from_distinct_senders(3, to=DANA, Cc=OWN_ADDRESS)
    import_messages(library, build_message("request"), *replies)
    assert list_names(library, View.NEEDS_ACTION) == ["request"]


def test_no_address_is_inferred_if_a_recipient_is_known_as_own(library):
    commands.set_own_addresses(library, {OWN_ADDRESS: True})
    import_messages(library, build_message("request"), *build_from_distinct_senders(3, to=DANA))
    assert identities.get_own_addresses(library) == [OWN_ADDRESS]


def test_sender_of_received_mail_in_the_sent_folder_is_not_inferred_as_own(library):
    alias = "me@club.example"
    senders = [OWN_ADDRESS, OWN_ADDRESS, alias]
    sent = [build_message(f"s{i}", NEWS, sender, DANA) for i, sender in enumerate(senders)]
    import_messages(library, *sent, build_message("misfiled"), name="Sent")
    import_messages(library, build_message("request"))
    assert identities.get_own_addresses(library) == [alias, OWN_ADDRESS]
    assert sorted(list_names(library, View.NEEDS_ACTION)) == ["misfiled", "request"]
