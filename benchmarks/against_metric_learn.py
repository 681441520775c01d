"""Error and processor time of our LMNN, ITML and SCML beside those of metric-learn.

metric-learn 0.7.0 needs an older scikit-learn, so give it an environment of its own:

    python -m venv peer && peer/bin/pip install . metric-learn==0.7.0 scikit-learn==1.7.2
    peer/bin/python benchmarks/against_metric_learn.py

Both sides get the same splits, scaled features, settings and 3-NN vote, on one thread.
"""

import argparse
import time
import warnings

import metric_learn
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn import datasets
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from um2l.baselines.itml import ITML
from um2l.baselines.lmnn import LMNN
from um2l.baselines.scml import SCML
from um2l.fitting.scaling import FeatureSpace
from um2l.neighbors.search import nearest, views_of
from um2l.neighbors.votes import pooled_vote

SETS = {
    "iris": datasets.load_iris(return_X_y=True),
    "wine": datasets.load_wine(return_X_y=True),
    "breast cancer": datasets.load_breast_cancer(return_X_y=True),
    "digits": datasets.load_digits(return_X_y=True),
    "generated": datasets.make_classification(
        1000, 20, n_informative=6, n_classes=4, random_state=0
    ),
}


def their_itml(X, y, n_pairs, seed):
    """Their own bounds are unsquared distances, which they compare with squared ones."""
    distances = pdist(X, "sqeuclidean")
    bounds = np.percentile(distances[distances > 0], [5, 95])
    model = metric_learn.ITML_Supervised(n_constraints=n_pairs, random_state=seed)
    return model.fit(X, y, bounds=bounds)


def contenders(X, y, seed):
    """For each method, our fit and theirs."""
    n_classes = len(np.unique(y))
    n_pairs = 20 * n_classes**2
    # metric-learn refuses more bases than about two for each row and discriminant direction.
    n_bases = min(400, len(y) * (n_classes - 1))
    scml = {"beta": 1e-4, "random_state": seed}
    return {
        "LMNN": (
            lambda: LMNN().fit(X, y),
            lambda: metric_learn.LMNN(n_neighbors=3, random_state=seed).fit(X, y),
        ),
        "ITML": (
            lambda: ITML(n_pairs=n_pairs, random_state=seed).fit(X, y),
            lambda: their_itml(X, y, n_pairs, seed),
        ),
        "SCML": (
            lambda: SCML(n_bases=n_bases, **scml).fit(X, y),
            lambda: metric_learn.SCML_Supervised(n_basis=n_bases, **scml).fit(X, y),
        ),
    }


def measure(X, y, seed, max_rows):
    X, X_test, y, y_test = train_test_split(
        X, y, train_size=min(max_rows, int(0.7 * len(y))), stratify=y, random_state=seed
    )
    space = FeatureSpace.fit(X, np.arange(X.shape[1]))
    X, X_test = space.scale(X), space.scale(X_test)
    for method, fits in contenders(X, y, seed).items():
        for side, fit in zip(("ours", "metric-learn"), fits, strict=True):
            start = time.process_time()
            model = fit()
            seconds = time.process_time() - start
            found = nearest(views_of(model.transform(X_test)), views_of(model.transform(X)), 3)
            error = np.mean(pooled_vote(found, y, y.max() + 1).argmax(axis=1) != y_test)
            yield {"method": method, "side": side, "error %": 100 * error, "seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--max-rows", type=int, default=300, help="of each training part")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # metric-learn's use of deprecated names
    with threadpool_limits(1):
        list(measure(*SETS["iris"], 0, 60))  # loads the compiled code
        rows = [
            {"set": name, **row}
            for name, (X, y) in SETS.items()
            for seed in range(options.seeds)
            for row in measure(X, y, seed, options.max_rows)
        ]
    table = pd.DataFrame(rows).pivot_table(["error %", "seconds"], ["method", "set"], "side")
    for summary in table, table.groupby("method").mean():
        summary["speed-up"] = summary["seconds", "metric-learn"] / summary["seconds", "ours"]
        print(summary.round(3), end="\n\n")


if __name__ == "__main__":
    main()
