"""Short paths between the two items of each pair, in a network."""

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array, spans
from um2l.kernels.compiling import compiled
from um2l.kernels.threads import in_parallel

#: A path of three steps through a larger hub says next to nothing, and would take long to count.
_LARGEST_HUB = 1000
_PAIRS_PER_BLOCK = 2**17


def count_paths(graph: sparse.csr_array, pairs: Array) -> Array:
    """(5, p): whether each pair is linked; its shared contacts as a count, each over the log of its
    degree, and each over its degree; and its paths of three steps, over the root of the inner
    items' degrees. No path uses the pair's own link.
    """
    order, counts = np.argsort(pairs[:, 0], kind="stable"), np.zeros((5, len(pairs)))
    degrees = np.diff(graph.indptr).clip(2)
    shares = np.array([1 / np.log(degrees), 1 / degrees, (degrees <= _LARGEST_HUB) / degrees**0.5])
    stored = np.asarray(graph.indptr, np.uint32), np.asarray(graph.indices, np.uint32)

    def count(block: slice) -> None:
        out = np.zeros((block.stop - block.start, 5))
        marks, reached = np.zeros(len(degrees), bool), np.zeros(len(degrees))
        _count(*stored, shares, pairs[order[block]].astype(np.uint32), marks, reached, out)
        counts[:, order[block]] = out.T

    in_parallel(count, spans(len(pairs), _PAIRS_PER_BLOCK))
    return counts


@compiled
def _count(
    starts: Array,
    ends: Array,
    shares: Array,
    pairs: Array,
    marks: Array,
    reached: Array,
    out: Array,
) -> None:
    """The first item's contacts are marked, and what they reach is added up, once for its pairs."""
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        if p == 0 or i != pairs[p - 1, 0]:
            _spread(starts, ends, shares[2], i, True, marks, reached)
        own = shares[2, j] if marks[j] else 0.0
        out[p, 0] = marks[j]
        for at in range(starts[j], starts[j + 1]):
            v = ends[at]
            if marks[v]:
                out[p, 1] += 1
                out[p, 2] += shares[0, v]
                out[p, 3] += shares[1, v]
            if v != i:
                out[p, 4] += (reached[v] - own) * shares[2, v]
        if p + 1 == len(pairs) or i != pairs[p + 1, 0]:
            _spread(starts, ends, shares[2], i, False, marks, reached)


@compiled
def _spread(
    starts: Array, ends: Array, shares: Array, i: int, is_on: bool, marks: Array, reached: Array
) -> None:
    for at in range(starts[i], starts[i + 1]):
        u = ends[at]
        marks[u] = is_on
        for step in range(starts[u], starts[u + 1] if shares[u] else starts[u]):
            reached[ends[step]] = (reached[ends[step]] + shares[u]) * is_on
