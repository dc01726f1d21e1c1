"""The manual's examples run, and what it lists is what exists."""

import doctest
import re
import shlex
import shutil

import pytest

import metrics_core
from tests.support import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), SAMPLES / "README.md"]
TEXT = {page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8") for page in PAGES}


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [name for name, text in TEXT.items() if "```console" in text])
def test_commands_print_what_is_shown(page, cutoff):
    examples = re.findall(r"^\$ cutoff (.*)\n(.*)", TEXT[page], re.MULTILINE)
    assert examples
    for command, shown in examples:
        result = cutoff(*shlex.split(command))
        assert result.status == 0, result.err
        assert shown in result.out


def test_python_examples():
    result = doctest.testfile(
        str(ROOT / "docs" / "python.md"), module_relative=False, encoding="utf-8"
    )
    assert (result.failed, result.attempted > 10) == (0, True)


def test_every_public_name_and_metric_is_documented():
    assert [n for n in metrics_core.__all__ if f"`{n}" not in TEXT["docs/python.md"]] == []
    for metric in metrics_core.METRICS.values():
        assert f"| `{metric.key}` | {metric.name} | {metric.formula} |" in TEXT["docs/methods.md"]


def test_links_lead_somewhere():
    for name, text in TEXT.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", text):
            target = (ROOT / name).parent / path
            assert target.exists(), (name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [title.lower().replace(" ", "-") for title in titles]


def test_the_files_that_the_manual_names_exist():
    pattern = r"`((?:metrics_core|cutoff_app|tests|benchmarks)/[\w/]+(?:\.py)?)`"
    named = {path for text in TEXT.values() for path in re.findall(pattern, text)}
    assert len(named) > 10
    assert [path for path in named if not (ROOT / path).exists()] == []
