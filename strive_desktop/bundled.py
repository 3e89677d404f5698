"""Paths and versions of the resources that ship with the app."""

import zlib
from functools import cache
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent

# A wheel or a frozen build has the resources inside the package; a checkout has them beside it.
RESOURCES = next(
    path
    for path in (_PACKAGE_DIRECTORY / "resources", _PACKAGE_DIRECTORY.parent / "resources")
    if path.is_dir()
)
SAMPLE_MAILBOX = RESOURCES / "sample.mbox"
STARTER_MODEL = RESOURCES / "starter.npz"


def compute_model_version(weights: bytes) -> str:
    """Return a checksum of `weights`, which identifies a model without loading it."""
    return f"{zlib.crc32(weights):08x}"


@cache
def get_starter_version() -> str:
    return compute_model_version(STARTER_MODEL.read_bytes())
