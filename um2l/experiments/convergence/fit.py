"""Run one probe. Each is a class whose `run` returns curves, and the `measures` of scores.csv."""

import time

from um2l.experiments.methods import Method
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    start = time.process_time()
    learned = method.build().run(given)
    return learned | {"fit_seconds": time.process_time() - start}
