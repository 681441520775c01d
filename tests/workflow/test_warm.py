"""Jobs that are forked from a process which has the libraries loaded."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")

STEP = [sys.executable, Path(__file__).parents[2] / "workflow/scripts/step.py"]
PROBE = """
import os, signal, sys, time

def run(action):
    print("sklearn" in sys.modules, os.getpid(), flush=True)
    if action == "fail":
        raise ValueError("no good")
    if action == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if action == "wait":
        time.sleep(60)
"""


def wait_until(condition):
    deadline = time.monotonic() + 50
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def environment():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        Path(folder, "probe.py").write_text(PROBE)
        address = Path(folder, "jobs")
        variables = os.environ | {"PYTHONPATH": folder, "UM2L_WARM_SOCKET": str(address)}
        with subprocess.Popen([*STEP, "--serve", address], env=variables) as server:
            try:
                wait_until(address.exists)
                yield variables
            finally:
                server.terminate()


@pytest.fixture
def start(environment, tmp_path):
    def start(action, threads=1, **variables):
        step = json.dumps({"module": "probe", "settings": {"action": action}})
        command = [*STEP, "--step", step, "--log", "job.log", "--threads", str(threads)]
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment | variables, stderr=subprocess.PIPE, text=True
        )

    return start


@pytest.mark.parametrize(
    ("options", "warm"), [({}, True), ({"threads": 2}, False), ({"UM2L_WARM_SOCKET": "no"}, False)]
)
def test_a_job_starts_cold_when_it_must(start, tmp_path, options, warm):
    with start("pass", **options) as job:
        assert job.wait() == 0
    assert (tmp_path / "job.log").read_text().split()[0] == str(warm)


@pytest.mark.parametrize(("action", "message"), [("fail", "no good"), ("die", "was killed")])
def test_a_failure_reaches_snakemake(start, action, message):
    job = start(action)
    assert message in job.communicate()[1]
    assert job.returncode == 1


def test_a_cancelled_job_stops(start, tmp_path):
    log = tmp_path / "job.log"
    with start("wait") as job:
        wait_until(lambda: log.exists() and log.read_text().endswith("\n"))
        worker = int(log.read_text().split()[1])
        assert worker != job.pid
        job.kill()
    wait_until(lambda: not is_running(worker))


def test_a_job_runs_without_the_modules_that_windows_lacks(tmp_path):
    (tmp_path / "probe.py").write_text(PROBE)
    script = (
        "import runpy, sys; sys.modules.update(fcntl=None, resource=None); del sys.argv[0]; "
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    step = json.dumps({"module": "probe", "settings": {"action": "pass"}})
    command = [sys.executable, "-c", script, STEP[1], "--step", step, "--log", "job.log"]
    subprocess.run(command, cwd=tmp_path, env={"PYTHONPATH": str(STEP[1].parent)}, check=True)
    assert (tmp_path / "job.log").read_text().endswith("processor seconds.\n")
