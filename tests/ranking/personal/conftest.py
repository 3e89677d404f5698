from random import Random

import pytest

from benchmarks.personal_users import assign_random_senders
from strive_desktop.services.model import scoring
from training.starter.labelled import CURRENT_MAIL_DIRECTORY, load_annotated_mail


@pytest.fixture(scope="package")
def starter():
    return scoring.get_starter()


@pytest.fixture(scope="package")
def examples():
    """Mail from many senders that was held out from the starter's training."""
    return assign_random_senders(
        load_annotated_mail([CURRENT_MAIL_DIRECTORY / "test.jsonl"]), Random(0)
    )
