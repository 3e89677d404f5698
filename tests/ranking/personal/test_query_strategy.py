from random import Random

from benchmarks.personal_users import (
    SimulatedMailbox,
    assign_random_senders,
    generate_template_examples,
    split_header_group,
)


def test_one_round_selects_few_messages_of_one_template(starter, examples):
    group = generate_template_examples(("builds", True), Random(0))
    mailbox = SimulatedMailbox(starter, assign_random_senders(group, Random(0)) * 4 + examples)
    rows = mailbox.suggest_rows([], range(len(mailbox.examples)), 20)
    assert len(set(rows)) == 20
    assert 1 <= sum(row < 160 for row in rows) <= 3


def test_correction_increases_queries_from_the_same_sender(starter, examples):
    group, others = split_header_group(examples, False, Random(0), sender="lee@company0.example")
    mailbox = SimulatedMailbox(starter, group + others)
    all_rows = range(len(mailbox.examples))
    corrected_row = int(mailbox.starter_scores[:40].argmax())
    count_before, count_after = (
        sum(row < 40 for row in mailbox.suggest_rows(labelled_rows, all_rows, 10))
        for labelled_rows in ([], [corrected_row])
    )
    assert count_after >= max(count_before + 1, 2)
