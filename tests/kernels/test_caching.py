"""Each import of the toy loop stands for a new process that meets the cache on disk."""

import ast
import importlib.util
import sys
from pathlib import Path

import numba
import pytest

import um2l
from um2l.kernels import caching

LOOP = """
from um2l.kernels.compiling import compiled
from um2l.toy_callee import step

@compiled
def loop(x):
    return step(x)
"""
CALLEE = """
from um2l.kernels.compiling import subroutine
from um2l.toy_constant import STEP

step = subroutine(lambda x: x + STEP)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Returns loop(x) under this STEP, and whether it came from the cache."""
    monkeypatch.setattr(caching, "_PACKAGE", tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels/compiling.py").touch()
    (tmp_path / "toy_loop.py").write_text(LOOP)
    (tmp_path / "toy_callee.py").write_text(CALLEE)

    def run(x=1, step=1):
        (tmp_path / "toy_constant.py").write_text(f"STEP = {step}")
        caching._hash_sources.cache_clear()
        for name in ("toy_constant", "toy_callee", "toy_loop"):
            spec = importlib.util.spec_from_file_location(f"um2l.{name}", tmp_path / f"{name}.py")
            monkeypatch.setitem(sys.modules, spec.name, importlib.util.module_from_spec(spec))
            spec.loader.exec_module(module := sys.modules[spec.name])
        return module.loop(x), bool(module.loop.stats.cache_hits)

    return run


def test_an_edit_two_imports_away_is_compiled_and_replaces_its_entry(run, tmp_path):
    assert [run(), run()] == [(2, False), (2, True)]
    assert [run(step=5), run(step=5)] == [(6, False), (6, True)]
    assert len(list(tmp_path.glob("__pycache__/*"))) == 1


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-100], lambda b: b[:900] + bytes(200) + b[1100:]]
)
def test_a_damaged_entry_is_mended(run, tmp_path, damage):
    run()
    (entry,) = tmp_path.glob("__pycache__/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [(2, False), (2, True)]


def test_an_entry_is_never_run_in_the_place_of_another(run, tmp_path):
    run(1), run(0.5)
    first, second = tmp_path.glob("__pycache__/*")
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0]), first.write_bytes(contents[1])
    assert [run(1), run(0.5)] == [(2, False), (1.5, False)]


def test_an_entry_that_cannot_be_written_stops_nothing(run, tmp_path):
    run()
    (entry,) = tmp_path.glob("__pycache__/*")
    entry.unlink()
    entry.mkdir()
    assert run() == (2, False)


def test_the_cache_sees_every_import_of_a_module_with_loops():
    for path in Path(um2l.__file__).parent.rglob("*.py"):
        source = path.read_bytes()
        if path.parent.name == "kernels" or b"kernels.compiling" in source:
            imports = [
                n for n in ast.parse(source).body if isinstance(n, ast.Import | ast.ImportFrom)
            ]
            own = [n for n in imports if "um2l" in ast.unparse(n) or getattr(n, "level", 0)]
            assert len(caching._IMPORT.findall(source)) == len(own), path
