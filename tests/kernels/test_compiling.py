"""The rule that keeps a compiled loop's result from depending on where its arrays lie."""

import ast
from pathlib import Path

import um2l


def innermost_loops(source):
    for function in ast.walk(ast.parse(source)):
        marks = {getattr(mark, "id", None) for mark in getattr(function, "decorator_list", [])}
        for loop in ast.walk(function) if marks & {"compiled", "subroutine"} else ():
            if sum(isinstance(node, ast.For | ast.While) for node in ast.walk(loop)) == 1:
                yield from [loop] * isinstance(loop, ast.For)


def stores_and_sums(loop):
    nodes = list(ast.walk(loop))
    summed = [getattr(n.target, "id", "n_") for n in nodes if isinstance(n, ast.AugAssign)]
    stores = any(isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store) for n in nodes)
    return stores and not all(name.startswith("n_") for name in summed)  # counts are exact


def test_no_loop_both_stores_and_sums():
    faulty = "@compiled\ndef f(a, b):\n for i in a:\n  b[i] = i\n  total += i"
    assert any(map(stores_and_sums, innermost_loops(faulty)))
    for path in Path(um2l.__file__).parent.rglob("*.py"):
        if path.name != "sca_likelihood.py":  # its sum is a recurrence, which stays scalar
            loops = filter(stores_and_sums, innermost_loops(path.read_text("utf-8")))
            assert not [f"{path}:{loop.lineno}" for loop in loops]
