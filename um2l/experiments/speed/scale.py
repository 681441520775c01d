"""Probes of large fits: their growth, their memory, a second thread, and sampled mining."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import psutil

from um2l.experiments.methods import cpu_seconds
from um2l.experiments.speed.timing import Measures, in_turns
from um2l.experiments.speed.workloads import WORKLOADS
from um2l.fitting.classes.mining import MOST_ANCHORS

_WARM_UP_ITEMS, _ONE_ASKED_IN = 300, 50
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def growth(workload: str, items: int, seed: int) -> Measures:
    """A tenth of the items, and then all."""
    small = large(workload, items // 10, seed)["large"]
    return {"small": small} | large(workload, items, seed)


def large(workload: str, items: int, seed: int) -> Measures:
    """A process remembers its peak, so the fit gets a new one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return {"large": process.submit(_cost, workload, items, seed).result()}


def threads(items: int, seed: int) -> Measures:
    """Elapsed seconds, so the machine must be idle."""
    found: Measures = {}
    for name in ("labels", "pairs"):
        workload = WORKLOADS[name](items, seed)
        fits = [partial(workload.fit_on, n_jobs) for n_jobs in (1, 2)]
        one, two = in_turns(*fits, repeats=3, clock=time.perf_counter)
        found[name] = {"items": items, "one": one, "two": two}
    asked = np.arange(0, items, _ONE_ASKED_IN)

    def suggest_on(n_jobs: int) -> None:
        workload.model.set_params(n_jobs=n_jobs).suggest(asked)

    lists = [partial(suggest_on, n_jobs) for n_jobs in (1, 2)]
    one, two = in_turns(*lists, repeats=3, clock=time.perf_counter)
    found["suggest"] = {"items": items, "one": one, "two": two}
    return found


def anchors(items: int, alpha: float, seed: int) -> Measures:
    """One metric, mined for the usual sample of the rows and for all of them."""
    found, workload = {}, WORKLOADS["labels"](items, seed)
    _warm_up("labels", seed)
    workload.model.set_params(n_metrics=1, alpha=alpha)
    for name, count in {"sample": min(items, MOST_ANCHORS), "all": items}.items():
        workload.model._most_anchors = count
        seconds = cpu_seconds(workload.fit_on, 1)
        found[name] = {"anchors": count, "seconds": seconds, "quality": workload.quality()}
    return found


def _cost(name: str, items: int, seed: int) -> dict[str, float]:
    _warm_up(name, seed)
    idle = psutil.Process().memory_info().rss
    workload = WORKLOADS[name](items, seed)
    seconds = cpu_seconds(workload.fit_on, 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_UNIT
    return {
        "items": items,
        "seconds": seconds,
        "peak_gb": peak / 1e9,
        "added_gb": (peak - idle) / 1e9,
        "quality": workload.quality(),
    }


def _warm_up(name: str, seed: int) -> None:
    """Load the compiled code."""
    WORKLOADS[name](_WARM_UP_ITEMS, seed).fit_on(1)
