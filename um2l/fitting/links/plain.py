"""The likeness that needs no learning, as a yardstick."""

import numpy as np

from um2l.columns.table import TypedTable
from um2l.comparisons.cells import Cells
from um2l.comparisons.choosing import comparers_for
from um2l.fitting.geometry.link import ItemTerms, LinkGeometry
from um2l.fitting.links.design import Design
from um2l.fitting.links.learning import geometry_of
from um2l.fitting.links.sampling import Sample
from um2l.model.reasons import Reasons

_PROBED = 4000


def plain_geometry(table: TypedTable, rng: np.random.Generator) -> LinkGeometry:
    """Every column counts once: words by their cosine, numbers by their standardised distance."""
    cells, pairs = Cells(table), rng.integers(len(table), size=(_PROBED, 2))
    comparers = comparers_for(cells, pairs[::2], pairs[1::2], standardize=True)
    probe = Sample(pairs, _PROBED // 2, np.ones(_PROBED), np.ones(_PROBED))
    design = Design.of(comparers, [comparer.prepare(cells) for comparer in comparers], probe)
    weights = design.offer(len(table.names)).plain
    reasons = Reasons(np.sqrt(weights)[None, None], np.zeros(1), -np.inf, -np.inf)
    return geometry_of(design, reasons, ItemTerms([]), probe)
