"""Imports run one way, in the order that docs/architecture.md gives."""

import ast
import re
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ROWS = re.findall(r"^\| \d+ \| (.+?) \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
DEPTH = {name: depth for depth, row in enumerate(ROWS) for name in re.findall(r"`(\w+)`", row)}


def imported(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def forbidden(source, package):
    """The imports that run upwards. The names of `um2l` itself belong to the estimators."""
    depth = DEPTH[package.split(".")[1]]
    for name in imported(source, package):
        top, _, rest = name.partition(".")
        above = DEPTH.get(rest.partition(".")[0], DEPTH["estimators"]) < depth
        if top == "snakemake" or (
            top == "um2l" and above and not rest.startswith(("__version__", "lazy."))
        ):
            yield name


def test_every_part_has_a_layer():
    packages = {path.parent.name for path in ROOT.glob("um2l/*/__init__.py")}
    assert packages | {path.stem for path in ROOT.glob("um2l/[!_]*.py")} == set(DEPTH)


def test_no_import_runs_upwards():
    found = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in ROOT.glob("um2l/*/**/*.py")
        for name in forbidden(path.read_bytes(), ".".join(path.parent.relative_to(ROOT).parts))
    ]
    assert found == []


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in sorted(ROOT.glob("um2l/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(ROOT).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import um2l.cli",
        "from um2l import UM2LPairs",
        "from ..solvers import base",
        "def late():\n    from um2l.neighbors.search import nearest",
        "import snakemake",
    ],
)
def test_an_upward_import_is_noticed(source):
    assert list(forbidden(source, "um2l.model"))
