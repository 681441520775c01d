"""Time one peer on one split, in a process of its own."""

import json
import signal
import subprocess
import sys
from pathlib import Path

from um2l.experiments.speed import peer_fit
from um2l.experiments.speed.timing import write_measures


def run(
    split: Path,
    measures: Path,
    dataset: str,
    peer: str,
    seed: int,
    seconds: float,
    gigabytes: float,
    environment: Path | None = None,
) -> None:
    """A peer that is stopped at either cap counts as `seconds`, and has no error.

    One whose compiled code crashes has no time either: counting the cap would flatter us.
    """
    python = environment / "bin/python" if environment else sys.executable
    given = {"peer": peer, "path": str(split), "seed": seed}
    given |= {"seconds": seconds, "gigabytes": gigabytes}
    command = [str(python), "-I", peer_fit.__file__, json.dumps(given)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    found = {}
    if done.returncode == -signal.SIGSEGV:
        found = {"seconds": float("nan")}
    elif done.returncode != -signal.SIGPROF:
        done.check_returncode()
        found = json.loads(done.stdout.splitlines()[-1])
    write_measures(measures, dataset, {peer: found or {"seconds": seconds}})
