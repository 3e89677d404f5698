"""Infers the user's own addresses from the mail of each source.

The rules are conservative: a false positive hides that sender's requests, while a false negative
only lists a few of the user's own.
"""

from collections import Counter, defaultdict
from collections.abc import Collection

from strive_desktop.storage import identities
from strive_desktop.storage.database import Library

_SAMPLE_SIZE = 1000
_MAX_SENDER_CANDIDATES = 5
_MIN_CORRESPONDENTS = 3


def infer_own_addresses(library: Library, source_ids: Collection[int]) -> list[str]:
    """Add the owners of the sources, and return the new addresses. The user's corrections stay."""
    with library.transaction():
        known = identities.get_own_addresses(library)
        senders = {i: identities.count_sent_mail_by_sender(library, i) for i in source_ids}
        # Sent mail first: the weaker evidence of recipients is used only where no address matches.
        for source_id in sorted(source_ids, key=lambda i: not senders[i]):
            if senders[source_id]:
                _add_senders(library, source_id, senders[source_id])
            else:
                identities.add_inferred_addresses(library, _find_recipients(library, source_id))
        identities.update_ownership(library)
        return [email for email in identities.get_own_addresses(library) if email not in known]


def _add_senders(library: Library, source_id: int, sent_counts: Counter[str]) -> None:
    """Add the most frequent sender of sent mail, and any other with a fifth of it.

    Another sender who wrote only to the user is a correspondent whose mail was filed as sent.
    """
    (top_sender, _), *others = sent_counts.most_common(_MAX_SENDER_CANDIDATES)
    identities.add_inferred_addresses(library, [top_sender])
    for email, count in others:
        is_frequent = count >= sent_counts.total() / 5
        if is_frequent and identities.has_sent_mail_to_others(library, source_id, email):
            identities.add_inferred_addresses(library, [email])


def _find_recipients(library: Library, source_id: int) -> list[str]:
    """Return the usual Delivered-To addresses, or else the address that most senders write to."""
    envelopes = identities.sample_envelopes(library, source_id, _SAMPLE_SIZE)
    deliveries = Counter(envelope.delivered_to for envelope in envelopes if envelope.delivered_to)
    if deliveries.total() >= len(envelopes) / 2:
        return [email for email, count in deliveries.items() if count >= len(envelopes) / 4]
    senders_by_recipient: defaultdict[str, set[str]] = defaultdict(set)
    for envelope in envelopes:
        # Cc is included, or the person whom everyone replies to would be taken for the user.
        for email in envelope.recipients:
            senders_by_recipient[email].add(envelope.sender)
    if not senders_by_recipient.keys().isdisjoint(identities.get_own_addresses(library)):
        return []
    sender_counts = Counter(
        {email: len(senders - {email}) for email, senders in senders_by_recipient.items() if email}
    )
    (email, top_count), (_, second_count) = [*sender_counts.most_common(2), ("", 0), ("", 0)][:2]
    sender_total = len({envelope.sender for envelope in envelopes})
    is_dominant = top_count >= max(_MIN_CORRESPONDENTS, sender_total / 2, 2 * second_count)
    return [email] if is_dominant else []
