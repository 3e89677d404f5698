import os
from pathlib import Path

import pytest
from hypothesis import settings

from strive_desktop.storage.database import Library

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return directory


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as library:
        yield library
