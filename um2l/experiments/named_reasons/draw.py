"""Hold out papers, and ask about the links that have exactly one subject."""

import numpy as np

from um2l.datasets.item_tables import ids_of, pack_items, take_items, unpack_items
from um2l.experiments.records import Case, Tree


def draw(data: Tree, rng: np.random.Generator, test_share: float) -> Case:
    """The `known` part has the training papers and links; the `unseen` one has the other papers."""
    items, links = unpack_items(data["items"]), data["links"]
    is_unseen = rng.permutation(len(items)) < round(test_share * len(items))
    shared, named = data["subjects"][links].all(axis=1), ids_of(items)[links]
    given, truth = {"links": named[~is_unseen[links].any(axis=1)]}, {"names": data["names"]}
    for part, chosen in ("known", ~is_unseen), ("unseen", is_unseen):
        asked = chosen[links].all(axis=1) & (shared.sum(axis=1) == 1)
        truth[part] = shared[asked].argmax(axis=1)
        given[part] = {
            "items": pack_items(take_items(items, np.flatnonzero(chosen))),
            "asked": named[asked],
            "n_subjects": len(np.unique(truth[part])),
        }
    return Case(given, truth)
