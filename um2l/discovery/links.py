"""The links between a model's items, and the metric that decides each."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.estimators.items import as_constraint_array, locate
from um2l.kernels.arrays import Array


def item_index(model: Any) -> pd.Index:
    """The ids of the training items, or else their positions."""
    if model.items_ is None:
        raise ValueError("This needs the model's items, but it was saved with include_items=False.")
    return pd.RangeIndex(model.items_.shape[0]) if model.item_ids_ is None else model.item_ids_


def decided_links(model: Any, links: Any = None) -> tuple[Array, Array]:
    """`links` as positions, and their reasons. The default is the close pairs of the training."""
    index = item_index(model)
    if links is None:
        if model.constraints_ is None:
            raise ValueError("This model keeps no links, as it learned from labels: pass links=.")
        positions = model.constraints_[:, :2]
        if hasattr(model, "links_"):
            positions = positions[model.links_]
        links = index.to_numpy()[positions]
    else:
        links = as_constraint_array(links, 2)
        if links.ndim != 2:
            raise ValueError("links must name training items, with shape (n, 2).")
        positions = locate(links, model.item_ids_, len(index))
    return positions, model.metric_distances(links).argmin(axis=1)


def adjacency(links: Array, n_items: int) -> sparse.csr_array:
    """How often each two items are linked, in either order."""
    ends = np.vstack([links, links[:, ::-1]]).T
    return sparse.csr_array((np.ones(2 * len(links)), ends), shape=(n_items, n_items))
