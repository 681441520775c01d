"""Figure 1 of the NIPS supplement (Figure 2 of TPAMI's), its two theorems, and the solvers."""

from matplotlib.figure import Figure

from um2l.experiments.records import FirstSeed, Tree
from um2l.experiments.results import Results
from um2l.plots.convergence import Panel, plot_panels

_EXCESS = "Objective / optimum - 1"
_SECONDS = "Processor seconds"
_METHODS = {"reweighted": "Reweighted", "projection": "Iterative projection"}


def prox(results: Results, first: FirstSeed) -> Figure:
    curves = _run(first, "prox")["curves"]
    panels = []
    for size in (20, 200):
        lines = {label: (None, curves[f"{size} {name}"]) for name, label in _METHODS.items()}
        panels.append(Panel(f"d = {size}", "Iteration", _EXCESS, lines, log_x=False))
    return plot_panels("The symmetric l2,1 proximal step, lambda = 1", panels)


def regret(results: Results, first: FirstSeed) -> Figure:
    lines = {"Stochastic solver": (None, _run(first, "regret")["average_regret"])}
    panel = Panel("One metric, hinge loss", "Constraints seen", "Average regret", lines)
    return plot_panels("Theorem 1: average regret", [panel])


def deferred(results: Results, first: FirstSeed) -> Figure:
    run = _run(first, "deferred")
    by_time = {
        "Every step" if period == "1" else f"Every {period} steps": _excess(curve, run["optimum"])
        for period, curve in run["curves"].items()
    }
    by_iteration = {label: (None, excess) for label, (_, excess) in by_time.items()}
    panels = [Panel("", "Iteration", _EXCESS, by_iteration), Panel("", _SECONDS, _EXCESS, by_time)]
    return plot_panels("Theorem 2: how often the stochastic solver takes its proximal step", panels)


def solvers(results: Results, first: FirstSeed) -> Figure:
    run = _run(first, "solvers")
    convex = {name: _excess(c, run["optimum"]) for name, c in run["curves"]["convex"].items()}
    ads = {name: (c["seconds"], c["objective"]) for name, c in run["curves"]["ads"].items()}
    panels = [
        Panel("One metric (convex)", _SECONDS, _EXCESS, convex),
        Panel("One metric a reason (ads)", _SECONDS, "Objective", ads),
    ]
    return plot_panels("The three solvers, from the same start", panels)


def _excess(curve: Tree, optimum: float) -> tuple:
    return curve["seconds"], curve["objective"] / optimum - 1


def _run(first: FirstSeed, probe: str) -> Tree:
    key = (next(iter(first.cases)), probe)
    if key not in first.runs:
        raise ValueError(f"This figure needs the method {probe!r} in convergence.methods.")
    return first.runs[key]
