"""Keep a data set's fixed split of pairs, or hold out records."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from um2l.datasets.item_tables import pack_items, unpack_items
from um2l.experiments.records import Case, Tree

SIDES = ("items", "other_items")


def draw(data: Tree, rng: np.random.Generator, unseen_share: float = 0) -> Case:
    """With an `unseen_share`, methods get only the matches among the other records, and are asked
    about all cross-table pairs of the unseen ones. A record is held out along with its matches.
    """
    training, test = data["training"], data["test"]
    if not unseen_share:
        given = {side: data[side] for side in SIDES} | training
        return Case(given | {"test_pairs": test["pairs"]}, {"linked": test["linked"]})
    first, other = (unpack_items(data[side]) for side in SIDES)
    ids = np.unique(np.vstack([part["pairs"][part["linked"]] for part in (training, test)]), axis=0)
    rows = first.index.get_indexer(ids[:, 0]), other.index.get_indexer(ids[:, 1])
    matched = sparse.csr_array((np.ones(len(ids), bool), rows), (len(first), len(other)))
    count, groups = connected_components(sparse.block_array([[None, matched], [matched.T, None]]))
    left, right = np.split(rng.permutation(count)[groups] < unseen_share * count, [len(first)])
    given = _packed(first[~left], other[~right]) | {"pairs": ids[~left[rows[0]]]}
    given["unseen"] = _packed(first[left], other[right])
    return Case(given, {"linked": matched[left][:, right].toarray().ravel()})


def _packed(*tables: object) -> Tree:
    return dict(zip(SIDES, map(pack_items, tables), strict=True))
