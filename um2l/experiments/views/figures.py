"""Figure 1 of the TPAMI supplement, and how the views change with the penalty."""

from matplotlib.figure import Figure

from um2l.experiments.records import Case, FirstSeed, Tree
from um2l.experiments.results import Results
from um2l.experiments.views.score import views_of
from um2l.plots.views import ViewMap, plot_views
from um2l.scores.views import distinct_views, match_views, psnmi


def views(results: Results, first: FirstSeed) -> Figure:
    columns = {results.label(name): name for name in results.plain_methods()}
    return _plot(results, first, columns, "The views that each method finds")


def alpha_sweep(results: Results, first: FirstSeed) -> Figure:
    sweeps = [name for name, method in results.methods.items() if "sweep" in method]
    if not sweeps:
        raise ValueError("The figure alpha_sweep needs a method with a sweep in views.methods.")
    name, sweep = sweeps[0], results.methods[sweeps[0]]["sweep"]
    columns = {f"{sweep['option']} {value:g}": f"{name}@{value}" for value in sweep["values"]}
    return _plot(
        results, first, columns, f"The views of {results.label(name)} by {sweep['option']}"
    )


def _plot(results: Results, first: FirstSeed, columns: dict[str, str], title: str) -> Figure:
    grid = {
        results.title(dataset): {
            label: _two_views(first.runs[dataset, method], first.cases[dataset])
            for label, method in columns.items()
        }
        for dataset in results.datasets
    }
    return plot_views(grid, title)


def _two_views(learned: Tree, case: Case) -> list[ViewMap]:
    found, attributes = views_of(learned, case), case.truth["attributes"]
    distinct = distinct_views(found)
    if len(distinct) < 2:
        only = found[distinct[0]] if distinct else None
        return [ViewMap(only, attributes, "PSNMI N/A"), ViewMap(None, attributes, "")]
    paired = zip(match_views(found, attributes), psnmi(found, attributes), strict=True)
    return [
        ViewMap(found[position], attributes, f"{name} NMI {nmi:.2f}")
        for name, (position, nmi) in zip(("colour", "shape"), paired, strict=True)
    ]
