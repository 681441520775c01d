"""Fit one peer and print its time and 3-NN error. It runs where um2l is not installed."""

import json
import resource
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis

NEIGHBORS = 3


def learner(peer: str, seed: int) -> Callable[[Any, Any], Any]:
    """A function from rows and labels to the matrix that rows are multiplied by."""
    if peer == "mlpack":
        from mlpack import lmnn

        # L-BFGS is quicker than its default optimiser, and a seed of 0 would mean the time.
        options = {"k": NEIGHBORS, "optimizer": "lbfgs", "seed": seed + 1}
        return lambda X, y: lmnn(input_=X, labels=y, copy_all_inputs=True, **options)["output"]
    if peer == "pylmnn":
        from pylmnn import LargeMarginNearestNeighbor, lmnn

        # SciPy no longer flattens the start for it.
        lmnn.minimize = lambda x0, **options: minimize(x0=x0.ravel(), **options)
        model = LargeMarginNearestNeighbor(n_neighbors=NEIGHBORS, random_state=seed)
    elif peer == "metric_learn":
        from metric_learn import LMNN

        model = LMNN(n_neighbors=NEIGHBORS, random_state=seed)
    else:
        model = NeighborhoodComponentsAnalysis(random_state=seed)
    return lambda X, y: model.fit(X, y).components_.T


def neighbor_error(split: Any, embed: Callable[[Any], Any]) -> float:
    voter = KNeighborsClassifier(NEIGHBORS).fit(embed(split["X"]), split["y"])
    return float(1 - voter.score(embed(split["X_test"]), split["y_test"]))


def main(peer: str, path: str, seed: int, seconds: float, gigabytes: float) -> dict[str, float]:
    """Nothing if memory runs out. When time does, the signal SIGPROF ends the process."""
    split, learn = dict(np.load(path)), learner(peer, seed)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (int(gigabytes * 1e9),) * 2)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    start = time.process_time()
    try:
        matrix = learn(split["X"], split["y"])
    except MemoryError:
        return {}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    taken = time.process_time() - start
    return {"seconds": taken, "error": neighbor_error(split, lambda rows: rows @ matrix)}


if __name__ == "__main__":
    print("\n" + json.dumps(main(**json.loads(sys.argv[1]))))
