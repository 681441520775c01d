"""Hold out items, and with them every link that they have."""

import numpy as np

from um2l.datasets.item_tables import ids_of, pack_items, take_items, unpack_items
from um2l.experiments.records import Case, Tree


def draw(data: Tree, rng: np.random.Generator, test_share: float) -> Case:
    """Methods get the links among the training items, and are asked about all pairs of the rest.

    A data set that comes with a `split` is asked about that split's pairs instead.
    """
    items, links = unpack_items(data["items"]), data["links"]
    n_items = items.shape[0]
    if split := data.get("split"):
        seen, linked = split["seen"], split["linked"]
        asked = {"test_items": data["items"], "test_pairs": ids_of(items)[split["pairs"]]}
    else:
        unseen, seen = map(
            np.sort, np.split(rng.permutation(n_items), [round(test_share * n_items)])
        )
        adjacent = np.zeros((len(unseen), len(unseen)), bool)
        adjacent[*_links_among(unseen, links).T] = True
        linked = (adjacent | adjacent.T)[np.triu_indices(len(unseen), 1)]
        asked = {"test_items": pack_items(take_items(items, unseen))}
    training = take_items(items, seen)
    given = {"items": pack_items(training), "links": ids_of(training)[_links_among(seen, links)]}
    return Case(given | asked, {"linked": linked})


def _links_among(rows: np.ndarray, links: np.ndarray) -> np.ndarray:
    """As positions in the sorted `rows`."""
    return np.searchsorted(rows, links[np.isin(links, rows).all(axis=1)])
