"""The links between a model's items, and the reason that decides each."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.estimators.inputs import as_constraint_array, locate
from um2l.kernels.arrays import Array
from um2l.kernels.threads import use_threads


def item_index(model: Any) -> pd.Index:
    """The ids of the training items, or else their positions."""
    return model.fitted_.kept_items().item_names


def decided_links(model: Any, links: Any = None) -> tuple[Array, Array]:
    """`links` as positions, and their reasons. The default is the close pairs of the training."""
    table = model.fitted_.kept_items()
    if links is None:
        if model.constraints_ is None:
            raise ValueError("This model keeps no links, as it learned from labels: pass links=.")
        positions = model.constraints_[:, :2]
        if hasattr(model, "links_"):
            positions = positions[model.links_]
    else:
        links = as_constraint_array(links, 2)
        if links.ndim != 2:
            raise ValueError("links must name training items, with shape (n, 2).")
        positions = locate(links, table)
    with use_threads(model.n_jobs):
        return positions, model.fitted_.deciding(table, positions)[2]


def adjacency(links: Array, n_items: int) -> sparse.csr_array:
    """How often each two items are linked, in either order."""
    ends = np.vstack([links, links[:, ::-1]]).T
    return sparse.csr_array((np.ones(2 * len(links)), ends), shape=(n_items, n_items))
