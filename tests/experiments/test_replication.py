"""The rules accept the paper's own numbers, and reject numbers that contradict it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from um2l.experiments.replication.page import CLAIMS
from um2l.experiments.results import Results

CHECKOUT = Path(__file__).parents[2]
YES, NO, UNKNOWN = "reproduced", "not reproduced", "not testable"


def published(experiment):
    return pd.read_csv(CHECKOUT / f"data/published/{experiment}.csv")


def verdicts(experiment, cells, n_seeds=30, **methods):
    """Judge seeds whose scores are the cells' means, less and plus their deviations."""
    spread = cells.get("deviation", 0 * cells["mean"]).fillna(0)
    scores = pd.concat(
        cells.assign(seed=seed, value=cells["mean"] + sign * spread)
        for seed, sign in enumerate(np.resize((-1, 1), n_seeds))
    )
    has_numbers = (CHECKOUT / f"data/published/{experiment}.csv").exists()
    results = Results(
        scores,
        published(experiment if has_numbers else "views"),
        {name: {"title": name} for name in cells["dataset"]},
        methods or {name: {} for name in cells["method"]},
        {},
    )
    return [claim.judge(results).outcome for claim in CLAIMS[experiment]]


def cells(measure, by_method, dataset="page_blocks", deviations=None):
    rows = pd.Series(by_method, name="mean").rename_axis("method").reset_index()
    spread = rows["method"].map(deviations or {})
    return rows.assign(dataset=dataset, measure=measure, deviation=spread)


def test_table_2_bears_out_its_own_claims():
    table = published("ablation")
    assert verdicts("ablation", table) == [YES] * 6
    worse = table.assign(mean=table["mean"] + 0.3 * table["method"].str.startswith("triplet"))
    assert verdicts("ablation", worse)[:4] == [NO] * 4
    assert verdicts("ablation", table.assign(mean=0.1, deviation=0.01))[4:] == [NO, NO]


def test_table_1_bears_out_its_own_claims():
    table = published("patterns")
    assert verdicts("patterns", table) == [YES, *[UNKNOWN] * 3] * 2 + [UNKNOWN]
    table.loc[table.query("dataset == 'ad' and method == 'alternating'").index, "mean"] = 0.45
    assert verdicts("patterns", table) == [NO, *[UNKNOWN] * 3] * 2 + [UNKNOWN]


def test_table_3_bears_out_its_own_claims():
    table = published("views").query("measure == 'psnmi'")
    counts = table.assign(measure="view_count", mean=2)
    assert verdicts("views", pd.concat([table, counts]))[:5] == [YES] * 5
    one_view = table.assign(mean=table["mean"].where(~table["method"].str.endswith("s")))
    assert verdicts("views", pd.concat([one_view, counts]))[:5] == [NO] * 5


@pytest.mark.parametrize(("holds", "outcome"), [(True, YES), (False, NO)])
def test_the_claims_about_convergence(holds, outcome):
    as_claimed_and_not = {
        "iterations_reweighted:even:1": (10, 11),
        "ratio:even:1": (9, 9),
        "ratio:even:9": (6, 0.9),
        "average_regret:100": (3, 3),
        "average_regret:1000": (2, 2),
        "average_regret:10000": (1, 2),
        "deferral_gap:diagonal:1": (1e-15, 1e-3),
        "deferral_gap:l21:1": (1e-15, 1e-3),
        "objective:convex:annealed": (1, 1),
        "objective:convex:alternating": (1.001, 1.1),
    }
    rows = [
        cells(measure, {"prox": values[not holds]}, "three_reasons")
        for measure, values in as_claimed_and_not.items()
    ]
    assert verdicts("convergence", pd.concat(rows)) == [outcome] * 7


def errors_as_claimed():
    order = ["rgs", "ads", "mmlmnn", "plml", "local_scml", "sca", "isd", "lmnn", "itml", "eig"]
    return dict(zip([*order, "euclidean"], np.linspace(0.1, 0.2, 11), strict=True))


def test_the_claims_about_classification():
    errors = errors_as_claimed()
    seconds = dict.fromkeys(errors, 1.0)
    spreads = dict.fromkeys(errors, 0.01)
    as_claimed = [
        cells("error", errors, deviations=spreads | {"sca": 0.05}),
        cells("fit_seconds", seconds | {"plml": 9, "isd": np.nan}),
    ]
    assert verdicts("classification", pd.concat(as_claimed))[:7] == [YES] * 4 + [NO] + [YES] * 2
    opposite = [
        cells("error", {name: 0.3 - error for name, error in errors.items()}, deviations=spreads),
        cells("fit_seconds", seconds | {"plml": 0.1}),
    ]
    assert verdicts("classification", pd.concat(opposite))[:7] == [NO] * 4 + [YES] + [NO] * 2


def test_a_lower_mean_error_within_chance_is_not_better():
    errors, noisy = errors_as_claimed(), dict.fromkeys(["rgs", "lmnn", "itml", "eig"], 0.09)
    steady = verdicts("classification", cells("error", errors), n_seeds=3)
    assert steady[:5] == [YES, YES, YES, YES, NO]
    unsteady = verdicts("classification", cells("error", errors, deviations=noisy), n_seeds=3)
    assert unsteady[:5] == [NO, NO, YES, NO, NO]
    assert verdicts("classification", cells("error", errors), n_seeds=1)[:5] == [UNKNOWN] * 5


@pytest.mark.parametrize(
    ("stopped", "ends"),
    [
        (["ads"], [YES, YES, YES, YES, NO]),
        (["ads", "rgs"], [NO, NO, YES, YES, NO]),
        (["mmlmnn", "plml", "local_scml", "sca"], [YES, YES, NO, NO, YES]),
    ],
)
def test_a_stopped_classifier_loses(stopped, ends):
    errors = errors_as_claimed() | dict.fromkeys(stopped, np.nan)
    assert verdicts("classification", cells("error", errors), n_seeds=3)[:5] == ends


def test_a_stopped_count_of_metrics_is_not_as_good_as_the_best():
    errors = {"ads@1": 0.2, "ads@5": 0.1, "ads@10": np.nan}
    rows = pd.concat([cells("error", errors), cells("n_classes", dict.fromkeys(errors, 10))])
    assert verdicts("metric_count", rows, ads={"sweep": {"values": [1, 5, 10]}})[2] == NO


@pytest.mark.parametrize(
    ("recall", "spread", "ends"),
    [(0.4, 0, [YES, YES]), (0.4, 0.1, [YES, NO]), (0.19, 0.1, [YES, NO]), (0.19, 0, [NO, NO])],
)
def test_suggestions_are_ahead_or_behind_only_beyond_chance(recall, spread, ends):
    rows = cells("recall", {"um2l": recall, "adamic_adar": 0.2}, deviations={"um2l": spread})
    assert verdicts("hidden_links", rows, n_seeds=3)[:2] == ends


@pytest.mark.parametrize(("spread", "outcome"), [(0, YES), (1, NO)])
def test_ovs_and_a_strong_penalty_fall_behind_only_beyond_chance(spread, outcome):
    errors = {"pair_ads": 0.1, "pair_ovs": 0.3, "triplet_ads": 0.1, "triplet_ovs": 0.1}
    rows = cells("error", errors, deviations={"pair_ovs": 0.2 * spread})
    assert verdicts("ablation", rows, n_seeds=3)[5] == outcome
    counts = {"ads_by_alpha@1": 3, "ads_by_alpha@2": 2}
    rows = cells("view_count", counts, "objects", {"ads_by_alpha@2": spread})
    sweep = {"sweep": {"values": [1, 2]}}
    assert verdicts("views", rows, n_seeds=3, ads_by_alpha=sweep)[5] == outcome


@pytest.mark.parametrize(("n_classes", "serves"), [(4, YES), (9, NO)])
def test_a_turning_point_must_stand_out_from_noise(n_classes, serves):
    curves = {"ads": (0.2, 0.1, 0.15), "rgs": (0.101, 0.1, 0.101)}
    errors = {
        f"{name}@{count}": error
        for name, curve in curves.items()
        for count, error in zip((1, 5, 10), curve, strict=True)
    }
    rows = [cells("error", errors, deviations={"rgs@5": 0.01})]
    rows.append(cells("n_classes", dict.fromkeys(errors, n_classes)))
    sweep = {"sweep": {"values": [10, 1, 5]}}
    assert verdicts("metric_count", pd.concat(rows), ads=sweep, rgs=sweep) == [YES, NO, serves]


@pytest.mark.parametrize(("one_metric", "ads"), [(0.1, YES), (0.25, NO)])
def test_topics_are_distinct_and_beat_one_metric_by_the_same_read_out(one_metric, ads):
    rows = [
        cells("coherence_weight", {"one_metric": 0.1, "ovs": 0.3, "ads": 0.0}),
        cells("coherence_shared", {"one_metric": one_metric, "ovs": 0.3, "ads": 0.2}),
        cells("distinct_words_weight", {"one_metric": 10, "ovs": 11, "ads": 50}),
        cells("distinct_words_shared", {"one_metric": 10, "ovs": 11, "ads": 50}),
    ]
    six = {"options": {"n_metrics": 6}}
    assert verdicts("topics", pd.concat(rows), ovs=six, ads=six) == [NO, ads, UNKNOWN]


@pytest.mark.parametrize(("errors", "outcome"), [([0.2, 0.21, 0.2], YES), ([0.2, 0.2, 0.4], NO)])
def test_circles_must_be_better_across_the_egos(errors, outcome):
    rows = [
        cells("ber", {"defaults": error, "graph_spectral": 0.3}, f"ego{at}")
        for at, error in enumerate(errors)
    ]
    assert verdicts("circles", pd.concat(rows)) == [UNKNOWN, outcome]


@pytest.mark.parametrize(
    ("known", "unseen", "ends"), [(0.9, 0.3, [YES, NO]), (0.8, 0.5, [NO, YES])]
)
def test_named_reasons_must_reach_their_bar_and_beat_midpoints(known, unseen, ends):
    rows = [
        cells("known", {"defaults": known}),
        cells("unseen", {"defaults": unseen, "midpoints": 0.4}),
    ]
    assert verdicts("named_reasons", pd.concat(rows)) == ends


def test_several_metrics_must_beat_one():
    precision = {"ovs": 0.5, "frequency": 0.2, "euclidean": 0.4}
    precision |= {"one_metric_pairs": 0.6, "one_metric_triplets": 0.4}
    assert verdicts("weak_labels", cells("average_precision", precision)) == [YES, NO]
    within_chance = cells(
        "average_precision", precision | {"frequency": 0.49}, deviations={"ovs": 0.1}
    )
    assert verdicts("weak_labels", within_chance) == [NO, NO]


def test_a_seed_that_only_another_data_set_has_is_no_stopped_fit():
    scores = pd.concat(
        cells("recall", {"um2l": 0.6 + seed / 100, "adamic_adar": 0.4}, name).assign(seed=seed)
        for name, n_seeds in {"small": 10, "large": 3}.items()
        for seed in range(n_seeds)
    ).rename(columns={"mean": "value"})
    datasets = {name: {"title": name} for name in scores["dataset"]}
    results = Results(scores, published("views"), datasets, {"um2l": {}, "adamic_adar": {}}, {})
    never_behind, well_ahead = (claim.judge(results) for claim in CLAIMS["hidden_links"][:2])
    assert never_behind.outcome == well_ahead.outcome == YES
    assert "better on 2" in never_behind[1]
