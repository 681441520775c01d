"""Write the report of a study."""

from pathlib import Path

from um2l.estimators.persistence import load_model
from um2l.report.page import write_report


def run(model: Path, page: Path) -> None:
    write_report(load_model(model), page)
