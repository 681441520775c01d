import io

import numpy as np
import pandas as pd
import pytest

from um2l.experiments.ablation import tables
from um2l.experiments.results import Results
from um2l.experiments.table import Table

ERRORS = {
    ("a", "fast"): [0.1, 0.3],
    ("b", "fast"): [0.4, 0.4],
    ("c", "fast"): [0.9, 0.9],
    ("a", "rival"): [0.5, np.nan],
    ("b", "rival"): [0.1, 0.1],
    ("c", "rival"): [0.2, 0.2],
    ("a", "slow"): [0.2],
    ("b", "slow"): [0.2],
    ("c", "slow"): [0.2],
}


@pytest.fixture
def results():
    scores = [
        (dataset, method, seed, "error", value)
        for (dataset, method), values in ERRORS.items()
        for seed, value in enumerate(values)
    ]
    published = [("a", "fast", "error", 0.25, 0.01), ("lost", "fast", "error", 0.35, 0.02)]
    return Results(
        pd.DataFrame(scores, columns=["dataset", "method", "seed", "measure", "value"]),
        pd.DataFrame(published, columns=["dataset", "method", "measure", "mean", "deviation"]),
        datasets={
            "a": {"title": "A"},
            "b": {"title": "B", "stand_in_for": "lost", "published_as": "lost"},
            "c": {"title": "C"},
        },
        methods={
            "fast": {"options": {"solver": "annealed"}},
            "rival": {"options": {}},
            "slow": {"options": {"solver": "alternating"}},
        },
        cases={"test_share": 0.3},
    )


def test_means_are_compared_over_the_same_data_sets(results):
    table = tables.error(results)
    assert list(table.means.columns) == ["fast", "rival"]
    assert table.means["fast"].to_dict() == pytest.approx(
        {
            ("A", "ours"): 0.2,
            ("A", "published"): 0.25,
            ("B (stand-in for lost)", "ours"): 0.4,
            ("B (stand-in for lost)", "published"): 0.35,
            ("C", "ours"): 0.9,
            ("Mean", "ours"): 0.5,
            ("Mean of the 2 published", "ours"): 0.3,
            ("Mean of the 2 published", "published"): 0.3,
        }
    )
    assert table.deviations["fast"]["A", "ours"] == pytest.approx(0.02**0.5)


def test_a_seed_without_a_score_is_not_averaged_away(results):
    rival = tables.error(results).means["rival"]
    assert rival[[("A", "ours"), ("Mean", "ours")]].isna().all()


def test_solvers_are_compared_on_the_seeds_that_they_share(results):
    table = tables.solvers(results)
    assert table.means.loc["A", "ours"].to_dict() == {"fast": 0.1, "slow": 0.2}
    assert "Solver of slow: alternating" in table.caption


def test_text_stays_text_in_every_format():
    index = pd.Index(["=1+1", r"50% a_b & \x | *y*"], name="Data set")
    means = pd.DataFrame({"@k": [0.1, np.nan], "other": [0.2, 0.3]}, index=index)
    table = Table("$5 #1", means, means / 10, best="min")
    sheet = pd.read_csv(io.StringIO(table.to_csv()), index_col=0)
    assert sheet.loc["'=1+1", ["'@k", "'@k (sd)"]].tolist() == [0.1, 0.01]
    latex = table.to_latex()
    assert r"\caption{\$5 \#1 Lower is better." in latex
    assert r"50\% a\_b \& \textbackslash{}x \textbar{}" in latex
    assert r"\textbf{0.100 $\pm$~0.010}" in latex
    last = [cell.strip() for cell in table.to_markdown().splitlines()[-3][1:-1].split(" | ")]
    assert last == [r"50% a\_b \& \\x \| \*y\*", "N/A", "0.300 ± 0.030"]


def test_a_table_says_how_to_read_it(results):
    table = results.table("um2l.experiments.ablation.tables.error", "Table 2", ["fast", "slow"])
    for text in table.to_html(), table.to_markdown(), table.to_latex():
        for part in "Table 2", "Lower is better", "Bold", "N/A: the", "N/A there", "method: fast.":
            assert part in text


def test_a_wide_latex_table_goes_on_in_another_float():
    means = pd.DataFrame([np.arange(12)], pd.Index(["A"], name="Data set")).add_prefix("m")
    latex = Table("Wide.", means, means * np.nan, digits=0).to_latex()
    assert latex.startswith(r"% Needs \usepackage{array}")
    rows = [line for line in latex.splitlines() if line.startswith("A &")]
    assert rows == [r"A & 0 & 1 & 2 & 3 \\", r"A & 4 & 5 & 6 & 7 \\", r"A & 8 & 9 & 10 & 11 \\"]
