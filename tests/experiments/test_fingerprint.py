import pytest

from um2l.experiments.fingerprint import fingerprint

MODULES = {
    "__init__": "from pack import unrelated\n__version__ = '1'",
    "job": '''"""A job."""
import pack.plain
from pack import __version__
from pack.deep import named
from .relative import value

def run(name):
    """Run it."""
    from pack.late import value
    return import_module("pack.by_name"), import_module(f"pack.family.{name}")
''',
    "plain": "import pack.indirect",
    "indirect": "import pack.job",
    "deep/__init__": "",
}
REACHED = ["plain", "indirect", "deep/named", "relative", "late", "by_name", "family/member"]


@pytest.fixture
def hashed(tmp_path_factory):
    def hashed(changes):
        package = tmp_path_factory.mktemp("code") / "pack"
        for name, text in (dict.fromkeys([*REACHED, "unrelated"], "") | MODULES | changes).items():
            path = package / f"{name}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return fingerprint(["pack.job.run", "numpy.zeros"], package)

    return hashed


@pytest.mark.parametrize("module", ["job", *REACHED])
def test_an_edit_to_reachable_code_counts(hashed, module):
    assert hashed({module: MODULES.get(module, "") + "\nvalue = 2"}) != hashed({})


def test_words_layout_and_unreached_code_do_not(hashed):
    reworded = MODULES["job"].replace("A job.", "Work.").replace('"""Run it."""', "# Go.\n")
    assert hashed({"job": reworded, "unrelated": "value = 2"}) == hashed({})
