"""Hide some of a network's links. All its items stay."""

import numpy as np

from um2l.datasets.item_tables import ids_of, unpack_items
from um2l.experiments.records import Case, Tree


def draw(
    data: Tree,
    rng: np.random.Generator,
    test_share: float,
    n_suggestions: int,
    validation_share: float = 0,
) -> Case:
    """Methods get the other links, and are asked for suggestions for every item.

    With a `validation_share`, it is the published protocol: those links are withheld too, and
    methods are asked about the hidden links and as many non-links.
    """
    ids, links = ids_of(unpack_items(data["items"])), rng.permutation(data["links"])
    n_hidden, n_unused = (round(share * len(links)) for share in (test_share, validation_share))
    hidden, _, known = np.split(links, [n_hidden, n_hidden + n_unused])
    given = {"items": data["items"], "links": ids[known]}
    if not validation_share:
        return Case(given | {"n_suggestions": n_suggestions}, {"hidden": ids[hidden]})
    free = np.triu(np.ones((len(ids), len(ids)), bool), 1)
    free[*links.T] = False
    pairs = np.vstack([hidden, rng.choice(np.argwhere(free), n_hidden, replace=False)])
    order = rng.permutation(len(pairs))
    return Case(given | {"test_pairs": ids[pairs[order]]}, {"linked": order < n_hidden})
