import os
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def engine_path(tmp_path_factory):
    """Builds the engine, unless QNEURON names one."""
    if "QNEURON" not in os.environ:
        path = tmp_path_factory.mktemp("engine") / "qneuron"
        subprocess.run(["go", "build", "-o", path, "./cmd/qneuron"], cwd=REPOSITORY, check=True)
        os.environ["QNEURON"] = str(path)
    os.environ["PYTHONPATH"] = str(REPOSITORY / "python/src")  # for the child processes of tests
    return os.environ["QNEURON"]


@pytest.fixture
def data_directory():
    return REPOSITORY / "examples/data"
