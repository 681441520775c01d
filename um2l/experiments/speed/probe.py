"""Run one probe: a function of its settings that returns what it measured."""

import pkgutil
from pathlib import Path
from typing import Any

from um2l.experiments.speed.timing import write_measures


def run(measures: Path, probe: str, function: str, options: dict[str, Any]) -> None:
    write_measures(measures, probe, pkgutil.resolve_name(function)(**options))
