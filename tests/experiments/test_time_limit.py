import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from um2l.experiments.time_limit import within_time_limit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its fits")

CANCELLED = """
import os, signal, time
from um2l.experiments.time_limit import within_time_limit

def work():
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(100)

within_time_limit(work, 30)
"""


def test_a_large_result_comes_back():
    assert within_time_limit(lambda: np.ones(10**6), 30).sum() == 10**6


def test_compiled_code_is_stopped_and_its_process_is_gone(tmp_path):
    def endless():
        (tmp_path / "pid").write_text(str(os.getpid()))
        return sum(range(10**15))  # one call, which never returns to the interpreter

    assert within_time_limit(endless, 0.2) is None
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_waiting_for_a_processor_does_not_count():
    assert within_time_limit(lambda: time.sleep(0.4) or "done", 0.2) == "done"


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: os._exit(0), "status 0"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "status -9"),
    ],
)
def test_a_crash_is_an_error(work, cause):
    with pytest.raises(RuntimeError, match=cause):
        within_time_limit(work, 30)


def test_the_child_of_a_killed_job_ends():
    # The output is at its end only when the child, which shares it, has ended too.
    job = subprocess.run([sys.executable, "-c", CANCELLED], capture_output=True, timeout=60)
    assert job.returncode == -signal.SIGKILL


def test_without_fork_a_late_result_is_dropped(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(time, "process_time", iter([0, 1, 1, 4]).__next__)
    assert [within_time_limit(os.getpid, 2) for _ in range(2)] == [os.getpid(), None]
