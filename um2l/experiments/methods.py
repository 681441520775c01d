"""Build and time the estimator that the configuration names."""

import inspect
import pkgutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from um2l.files.hdf5 import read_tree


@dataclass(frozen=True)
class Method:
    """An estimator class by its dotted name, with its arguments, for one seed."""

    estimator: str
    options: dict[str, Any]
    seed: int
    threads: int = 1

    def build(self, **offered: Any) -> Any:
        """The unfitted estimator. Of the `offered` arguments it gets those that it takes."""
        factory = pkgutil.resolve_name(self.estimator)
        taken = inspect.signature(factory).parameters
        offered |= {"random_state": self.seed, "n_jobs": self.threads}
        return factory(**{k: v for k, v in offered.items() if k in taken} | self.options)


def cpu_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    """Call `function`. Processor time, unlike elapsed time, ignores the jobs running beside it."""
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def learned_by(estimator: Any) -> dict[str, Any]:
    """What a fitted estimator learned, as a tree for HDF5. The case already holds the items."""
    if hasattr(estimator, "save"):
        # Not by importing the estimators, or an edit to a solver would refit every rival too.
        with tempfile.TemporaryDirectory() as folder:
            estimator.save(Path(folder, "model.h5"), include_items=False)
            return read_tree(Path(folder, "model.h5"))
    return {
        name: value
        for name, value in vars(estimator).items()
        if name.endswith("_") and isinstance(value, np.ndarray | int | float)
    }
