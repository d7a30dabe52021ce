import re
import runpy
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


def read_code(page):
    return "".join(re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(encoding="utf-8"), re.DOTALL))


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("examples/python/*.py")), ids=lambda path: path.name)
def test_example_runs(path, capsys):
    runpy.run_path(str(path))
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_documented_code_runs(page, capsys):
    exec(read_code(page), {})
    assert "0.25" in capsys.readouterr().out


def test_tutorial_prints_its_comments(capsys, data_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(data_directory, tmp_path / "tutorial"))
    exec(code := read_code("docs/tutorial.md"), {})
    output = capsys.readouterr().out
    assert all(comment in output for comment in re.findall(r"  # (.*)", code))
