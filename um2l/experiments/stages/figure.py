"""Write one figure of an experiment as PDF and PNG."""

import pkgutil
from pathlib import Path

from um2l.experiments.records import FirstSeed, Tree
from um2l.experiments.results import Results
from um2l.plots.style import save_figure


def run(
    scores: Path,
    cases: list[Path],
    runs: list[Path],
    png: Path,
    pdf: Path,
    function: str,
    layout: Tree,
) -> None:
    draw = pkgutil.resolve_name(function)
    save_figure(draw(Results.read(scores, None, layout), FirstSeed.read(cases, runs)), png, pdf)
