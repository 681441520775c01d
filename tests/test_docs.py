"""Every python and sh block of the README and the docs runs, page by page in an empty folder.

A page's python blocks share their names. Blocks marked `console` install or take long, and are
left to CI.
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from um2l.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
# The blocks that each release's docs showed. They are never rewritten.
RELEASED = sorted(ROOT.glob("tests/released/*/docs/*.md"))
FENCE = re.compile(r"^( *)```(\w*).*?\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
NOT_RUN = {"console", "text", "yaml", "csv", "json", "toml", "bibtex", "math"}


def blocks(markdown):
    for fence in FENCE.finditer(markdown):
        line = markdown.count("\n", 0, fence.start(3))
        yield fence[2], "\n" * line + textwrap.dedent(fence[3])  # so that errors give its line


def run_shell(code):
    commands = [line for line in code.splitlines() if line.strip()]
    if all(re.fullmatch(r"um2l (?!run|--)[\w ./-]+", line) for line in commands):
        for line in commands:  # in this process, which saves two seconds of imports each
            assert main(shlex.split(line)[1:]) == 0, line
        return
    code = 'um2l() { python -m um2l "$@"; }; ' + code  # a checkout need not be installed
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        ["bash", "-euo", "pipefail", "-c", code], env=os.environ | {"PATH": path}, check=True
    )


def run_page(markdown, name):
    names = {"__name__": "__main__"}
    for language, code in blocks(markdown):
        if language == "python":
            exec(compile(code, name, "exec"), names)
        elif language == "sh":
            run_shell(code)
        else:
            assert language in NOT_RUN, f"Mark a block python, sh or one of {sorted(NOT_RUN)}."


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_blocks_run(page):
    run_page(page.read_text(encoding="utf-8"), str(page))


@pytest.mark.parametrize("page", RELEASED, ids=lambda page: f"{page.parts[-3]}/{page.name}")
def test_the_released_blocks_still_run(page):
    run_page(page.read_text(encoding="utf-8"), str(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("markdown", "failure"),
    [
        ("```python\nx = 0\n```\n\n- step\n  ```python\n  1 / x\n  ```", ZeroDivisionError),
        ("```sh\nfalse | cat\ntrue\n```", subprocess.CalledProcessError),
        ("```sh\num2l report absent.h5 -o page.html\n```", AssertionError),
        ("```bash\ntrue\n```", AssertionError),
    ],
)
def test_a_broken_block_is_noticed(markdown, failure):
    with pytest.raises(failure):
        run_page(markdown, "page.md")
