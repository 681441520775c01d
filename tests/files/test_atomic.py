import subprocess
import sys

from um2l.files.atomic import atomic_path

KILLED = """
import os, sys
from um2l.files.atomic import atomic_path
with atomic_path(sys.argv[1]) as scratch:
    scratch.write_text("half")
    os._exit(1)
"""


def test_the_next_save_removes_what_a_killed_one_left(tmp_path):
    target = tmp_path / "model [1].h5"
    subprocess.run([sys.executable, "-c", KILLED, target], timeout=60)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["half"]
    with atomic_path(target) as scratch:
        scratch.write_text("whole")
    assert list(tmp_path.iterdir()) == [target]


def test_writers_at_the_same_time_do_not_fail_each_other(tmp_path):
    with atomic_path(tmp_path / "a") as slow, atomic_path(tmp_path / "b") as other:
        slow.write_text("slow")
        other.write_text("other")
        with atomic_path(tmp_path / "a") as quick:
            quick.write_text("quick")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "a": "quick",
        "b": "other",
    }
