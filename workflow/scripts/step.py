"""Run one job: call a module's `run` with the job's files and settings, and keep its log.

Rules call this through `shell`, not `script`, which imports Snakemake in every job, reruns jobs
when a file's date changes, and fails when the path of Python has a space in it.
"""

import argparse
import importlib.machinery
import importlib.util
import inspect
import json
import os
import sys
import time
import traceback
from pathlib import Path

import warm

SOURCE = Path(__file__).parents[2]


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=json.loads, required=True, help="module and settings")
    parser.add_argument("--extra", type=json.loads, default={}, help="further settings")
    parser.add_argument("--file", nargs=2, action="append", default=[], help="name and path")
    parser.add_argument("--files", nargs="+", action="append", default=[], help="name and paths")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", type=Path, required=True)
    return parser.parse_args(arguments)


def use_own_package() -> None:
    """The code that came with this workflow, which a job's conda environment does not hold."""
    if (SOURCE / "um2l").is_dir():  # a checkout
        sys.path.insert(0, str(SOURCE))
        return
    # Not by the path, where the libraries beside um2l would hide those of the environment.
    spec = importlib.machinery.PathFinder.find_spec("um2l", [str(SOURCE.parents[1])])
    assert spec and spec.loader
    sys.modules["um2l"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["um2l"])


def run_step(job: argparse.Namespace) -> None:
    run = importlib.import_module(job.step["module"]).run
    arguments = job.step["settings"] | job.extra
    arguments |= {name: Path(path) for name, path in job.file}
    arguments |= {name: [Path(path) for path in paths] for name, *paths in job.files}
    if "threads" in inspect.signature(run).parameters:
        arguments["threads"] = job.threads
    run(**arguments)


def describe_use() -> str:
    try:
        import resource
    except ImportError:  # Windows
        return f"Used {time.process_time():.1f} processor seconds."
    uses = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(use.ru_utime + use.ru_stime for use in uses)
    peak = max(use.ru_maxrss for use in uses) / (2**20 if sys.platform == "darwin" else 2**10)
    return f"Used {seconds:.1f} processor seconds and {peak:.0f} MB."


def run_logged(arguments: list[str]) -> str:
    """Why the job failed, or nothing. From here on, all that is printed goes to the log."""
    job = parse(arguments)
    # Snakemake bounds BLAS and OpenMP, but not Numba.
    os.environ["NUMBA_NUM_THREADS"] = str(job.threads)
    with job.log.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    try:
        use_own_package()
        run_step(job)
    except Exception as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {error}\nDetails: {job.log}"
    finally:
        print(describe_use(), flush=True)
    return ""


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--serve"]:
        warm.serve(arguments[1], run_logged)
        return 0
    with os.fdopen(os.dup(2), "w") as terminal:
        failure = warm.delegate(arguments) if parse(arguments).threads == 1 else None
        if failure is None:
            failure = run_logged(arguments)
        if failure:
            print(f"\n{failure}\n", file=terminal)
    return 1 if failure else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
