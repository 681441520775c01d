"""A hash of what a piece of the package does, blind to comments, docstrings and layout.

Snakemake does not follow imports. Given this hash as a parameter, it reruns a job exactly when
code that the job can reach has changed.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def fingerprint(names: Iterable[str], package: Path = PACKAGE) -> str:
    """Hash the modules that define the dotted `names`, and all that they import from `package`."""
    digests: dict[str, str] = {}
    pending = list(names)
    while pending:
        for module in _modules_named(pending.pop(), package):
            if module not in digests:
                digests[module], imported = _inspect(module, package)
                pending.extend(imported)
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


def fingerprint_templates(folder: Path) -> str:
    """Hash the pages, styles and scripts in `folder`, which no import names."""
    files = sorted(path for path in folder.iterdir() if path.suffix in (".html", ".css", ".js"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


@cache
def _sources(package: Path) -> dict[str, Path]:
    sources = {}
    for path in package.rglob("*.py"):
        parts = path.relative_to(package.parent).with_suffix("").parts
        sources[".".join(parts).removesuffix(".__init__")] = path
    return sources


def _modules_named(name: str, package: Path) -> list[str]:
    sources = _sources(package)
    if name.endswith("."):  # the fixed start of a name that is completed at run time
        return [module for module in sources if module.startswith(name)]
    if name.endswith(".__version__"):  # decides no result, and its module names all the others
        return []
    while name and name not in sources:
        name = name.rpartition(".")[0]
    return [name] if name else []


@cache
def _inspect(module: str, package: Path) -> tuple[str, list[str]]:
    path = _sources(package)[module]
    tree = ast.parse(path.read_bytes(), path, optimize=2)  # which drops the docstrings
    folder = path.parent.relative_to(package.parent).parts
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), list(_imports(tree, folder))


def _imports(tree: ast.AST, folder: tuple[str, ...]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = folder[: len(folder) + 1 - node.level] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*parent, node.module, alias.name]))
        elif isinstance(node, ast.Constant) and str(node.value).startswith(f"{folder[0]}."):
            yield str(node.value)  # a module that is imported by name
