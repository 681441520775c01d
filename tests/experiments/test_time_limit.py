import os
import signal
import time

import numpy as np
import psutil
import pytest

from um2l.experiments.time_limit import within_time_limit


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
