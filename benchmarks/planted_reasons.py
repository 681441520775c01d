"""How reliably the default estimators recover planted reasons; prints a Markdown table.

Seeds from 100 up were used in development. Seed s plants 2 + s % 7 reasons.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from um2l import UM2LPairs, UM2LTriplets
from um2l.datasets import make_linked_items
from um2l.plots.feature_sets import FeatureSets, plot_feature_sets
from um2l.plots.style import save_figure
from um2l.scores.links import reason_share
from um2l.scores.sets import match_sets, set_ber

ROWS_PER_REASON = 1500
MESSY = {"noise_share": 0.5, "overlap": 0.3, "correlation": 0.6}
CASES = {
    "100 features": {"generator": {"n_features": 100}},
    "100 features, K not given": {"generator": {"n_features": 100}, "given": False},
    "One reason, K not given": {"generator": {"n_features": 100, "n_reasons": 1}, "given": False},
    "200 features": {"generator": {"n_features": 200}},
    "Messy pairs": {"generator": MESSY, "flip": 0.05, "new_items": 150},
    "Messy links alone": {"generator": MESSY, "flip": 0.05, "new_items": 150, "kind": "links"},
    "Messy triplets": {"generator": MESSY, "flip": 0.05, "new_items": 150, "kind": "triplets"},
}


def measure(seed, generator, given=True, flip=0.0, new_items=0, kind="pairs"):
    data = make_linked_items(
        500 + new_items, **{"n_reasons": 2 + seed % 7, **generator}, random_state=seed
    )
    count = len(data.support)
    rng = np.random.default_rng(seed)
    among = np.arange(500, 500 + new_items) if new_items else None
    unseen, unseen_y = data.sample_pairs(5000, among=among, random_state=rng)
    options = {"flip": flip, "among": np.arange(500), "random_state": rng}
    if kind == "triplets":
        rows = (data.sample_triplets(count * ROWS_PER_REASON, **options),)
    elif kind == "links":
        rows = (data.sample_links(count * ROWS_PER_REASON // 2, **options),)
    else:
        rows = data.sample_pairs(count * ROWS_PER_REASON, exclude=unseen, **options)

    estimator = UM2LTriplets if kind == "triplets" else UM2LPairs
    start = time.process_time()
    model = estimator(data.items, n_metrics=count if given else "auto", random_state=seed).fit(
        *rows
    )
    seconds = time.process_time() - start
    distances = model.metric_distances(unseen)
    return {
        "BER": set_ber(model.support_, data.support),
        "AUC": roc_auc_score(unseen_y, -distances.min(axis=1)),
        "Right reason": reason_share(distances.argmin(axis=1), data.reasons(unseen)),
        "Right K": "given" if given else model.n_metrics_ == count,
        "Seconds": seconds,
    }


def summary(runs):
    def cell(name, worst):
        return f"{runs[name].mean():.3f} ({worst(runs[name]):.3f})"

    right = runs["Right K"]
    return {
        "Set BER": cell("BER", max),
        "Link AUC": cell("AUC", min),
        "Right reason": cell("Right reason", min),
        "Right K": "given" if right.dtype != bool else f"{right.sum()} of {len(right)}",
        "Seconds": f"{runs['Seconds'].mean():.1f}",
    }


def draw_picture(path):
    """The README's example, beside what one metric makes of the same links."""
    data = make_linked_items(n_reasons=4, n_features=60, random_state=0)
    pairs, y, unseen, unseen_y = data.train_test_pairs(6000, 2000, random_state=0)
    panels = []
    for name, count in (("One metric", 1), ("um2l", "auto")):
        model = UM2LPairs(data.items, n_metrics=count, random_state=0).fit(pairs, y)
        found = np.vstack([model.support_, np.zeros_like(data.support[:1])])
        auc = roc_auc_score(unseen_y, model.decision_function(unseen))
        matched = found[match_sets(model.support_, data.support)]
        panels.append(FeatureSets(f"{name}: AUC {auc:.3f} on unseen pairs", matched, data.support))
    title = "The features behind four planted reasons, found from labelled pairs (generated data)"
    save_figure(plot_feature_sets(panels, title), path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--picture", help="only draw the README's picture, to this file")
    options = parser.parse_args()
    if options.picture:
        draw_picture(options.picture)
        return
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    table = {
        name: summary(pd.DataFrame([measure(seed, **case) for seed in seeds]))
        for name, case in CASES.items()
    }
    print(pd.DataFrame(table).T.rename_axis("Case").to_markdown(disable_numparse=True))


if __name__ == "__main__":
    main()
