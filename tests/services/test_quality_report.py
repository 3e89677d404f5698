import pickle
import subprocess
import sys
from random import Random
from typing import NamedTuple

import pytest

from strive_desktop.services import commands
from strive_desktop.services.model.quality_report import build_quality_report
from tests.mailboxes import REQUEST, build_message, import_messages, load_named_message
from training.starter.labelled import CURRENT_MAIL_DIRECTORY, load_annotated_mail


class LabelledText(NamedTuple):
    text: str
    sender: str
    label: bool


def import_and_label(library, texts: list[LabelledText]):
    """Import `texts` as messages named "m0", "m1" and so on, and store their labels."""
    import_messages(
        library,
        *(build_message(f"m{index}", item.text, item.sender) for index, item in enumerate(texts)),
    )
    for label in (False, True):
        message_ids = [
            load_named_message(library, f"m{index}").id
            for index, item in enumerate(texts)
            if item.label == label
        ]
        commands.label_messages(library, message_ids, label)


@pytest.fixture(scope="module")
def texts():
    examples = Random(0).sample(load_annotated_mail([CURRENT_MAIL_DIRECTORY / "test.jsonl"]), 80)
    return [
        LabelledText(
            "\n".join(example.document.sentences),
            f"p{index}@firm{index}.example",
            example.is_action,
        )
        for index, example in enumerate(examples)
    ]


def test_report_has_only_counts_with_too_few_labels(library, texts):
    requests = [item for item in texts if item.label]
    import_and_label(library, [*requests[:12], LabelledText(REQUEST, "a@b.example", False)])
    report = build_quality_report(library)
    assert (report.action_count, report.non_action_count) == (12, 1)
    assert (report.starter, report.personal, report.learning_curve) == (None, None, [])


def test_learnable_sender_bias_increases_auc(library, texts):
    relabelled = [
        LabelledText(item.text, "lee@club.example", False) for item in texts[:40] if item.label
    ]
    import_and_label(library, relabelled + texts[40:])
    progress_updates = []
    report = build_quality_report(library, progress_updates.append)
    assert report.personal.auc > report.starter.auc + 0.05
    assert report.learning_curve[0] == (0, report.starter.auc)
    assert report.learning_curve[-1].auc == report.personal.auc
    assert (report.personal.roc[0], report.personal.roc[-1]) == ((0, 0), (1, 1))
    assert progress_updates[-1].fraction == 1
    assert pickle.loads(pickle.dumps(report)) == report


def test_random_labels_give_auc_near_chance(library, texts):
    random = Random(0)
    import_and_label(library, [item._replace(label=random.random() < 0.5) for item in texts])
    assert build_quality_report(library).personal.auc < 0.7


def test_wrong_label_is_reported_as_suspect(library, texts):
    import_and_label(library, [LabelledText(REQUEST, "dana@work.example", False), *texts])
    suspects = build_quality_report(library).suspect_labels
    assert (load_named_message(library, "m0").id, False) in [suspect[:2] for suspect in suspects]
    assert len(suspects) < 12


def test_importing_the_module_does_not_import_sklearn():
    script = f"import sys, {build_quality_report.__module__}; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
