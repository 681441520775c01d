"""Gather the measurements into the table of targets, a plot, and the page of the manual."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import psutil
from jinja2 import StrictUndefined, Template
from llvmlite.binding import get_host_cpu_name
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from threadpoolctl import threadpool_info

from um2l.experiments.speed.targets import OURS, PEERS, Measured, verdicts
from um2l.experiments.table import markdown_text
from um2l.files.atomic import atomic_path
from um2l.plots.colors import color
from um2l.plots.style import MARKERS, save_figure, styled


def run(
    measures: list[Path],
    template: Path,
    scores: Path,
    table: Path,
    page: Path,
    png: Path,
    pdf: Path,
    titles: dict[str, str],
    networks: dict[str, str],
    settings: dict[str, float],
) -> None:
    rows = pd.concat(pd.read_csv(path, dtype={"group": str}) for path in measures)
    measured = Measured(rows.set_index(["group", "subject", "measure"])["value"], list(titles))
    targets = _markdown(
        pd.DataFrame(
            [(*row[:3], "met" if row.met else "**missed**") for row in verdicts(measured)],
            columns=["Measure", "Target", "Measured", "Verdict"],
        )
    )
    manual = Template(template.read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True)
    text = manual.render(
        targets=targets,
        race=_markdown(_race(measured, titles)),
        of=measured.of,
        groups=measured.groups,
        links=measured.links().rename(index=networks),
        machine=_machine(),
        **settings,
    )
    texts = {scores: rows.to_csv(index=False), table: targets + "\n", page: text + "\n"}
    for path, content in texts.items():
        with atomic_path(path) as scratch:
            scratch.write_text(content, encoding="utf-8")
    save_figure(_plot(measured, titles, settings["seconds"]), png, pdf)


def _race(measured: Measured, titles: dict[str, str]) -> pd.DataFrame:
    seconds, errors, rows = measured.race("seconds"), measured.race("error"), []
    for name, title in titles.items():
        own = measured.of(name)
        row = {
            "Data set": markdown_text(title),
            "Training rows": "{rows:,.0f} x {features:.0f}".format(**own.loc["split"]),
        }
        for method in seconds:
            taken, error = seconds.loc[name, method], errors.loc[name, method]
            unfinished = "stopped" if pd.notna(taken) else "crashed"
            cell = f"{taken:.3g} s, {error:.1%}" if pd.notna(error) else unfinished
            row[(OURS | PEERS)[method]] = cell
        row[OURS["one_metric"]] += f" ({own.loc['one_metric', 'error_3nn']:.1%})"
        rows.append(row)
    return pd.DataFrame(rows)


def _markdown(table: pd.DataFrame) -> str:
    return re.sub(" {2,}", " ", table.to_markdown(index=False, disable_numparse=True))


def _machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "numba"))
    blas: dict[str, str] = next(
        (found for found in threadpool_info() if found["user_api"] == "blas"), {}
    )
    return (
        f"{psutil.cpu_count()} cores ({platform.machine()}, {get_host_cpu_name()}), "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}; "
        f"Python {platform.python_version()}, {libraries}; "
        f"BLAS {blas.get('internal_api', 'of the system')} "
        f"with {blas.get('architecture', 'its own')} kernels"
    )


@styled()
def _plot(measured: Measured, titles: dict[str, str], cap: float) -> Figure:
    seconds, errors = measured.race("seconds"), measured.race("error")
    figure = Figure(figsize=(7.5, 1.5 + 0.36 * len(titles)))
    time_axes, error_axes = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    for index, method in enumerate(seconds):
        places = [row + 0.1 * (index - seconds.shape[1] / 2 + 0.5) for row in range(len(titles))]
        style = {"marker": MARKERS[index], "color": color(index), "s": 22}
        time_axes.scatter(seconds[method], places, label=(OURS | PEERS)[method], **style)
        error_axes.scatter(100 * errors[method], places, **style)
    time_axes.axvline(cap, color="black", linestyle=":", linewidth=0.8, label="stopped here")
    time_axes.set(xscale="log", xlabel="Processor seconds for a fit, on one thread")
    time_axes.xaxis.set_major_formatter("{x:g}")
    time_axes.xaxis.set_minor_formatter(NullFormatter())
    time_axes.set_yticks(range(len(titles)), list(titles.values()))
    time_axes.set_ylim(len(titles) - 0.5, -0.5)
    error_axes.set(xlabel="Test error, %", xlim=(0, None))
    for axes in (time_axes, error_axes):
        for row in range(0, len(titles), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
    figure.legend(loc="outside upper center", ncols=4)
    return figure
