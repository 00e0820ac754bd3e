import os

# Threads only slow down models as small as these.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
import spacy
from hypothesis import settings

from tests.helpers import train

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def trained():
    """The default model, trained on the toy corpus. Don't change it."""
    return train()


@pytest.fixture(scope="session")
def saved(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("pipeline")
    trained.to_disk(path)
    return path
