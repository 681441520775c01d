"""Near duplicates across two tables, which fall side by side when their signatures are sorted."""

import numpy as np
from scipy import sparse

from um2l.fitting.finding.sketches import costs_by_layout
from um2l.fitting.geometry.link_costs import RULED_OUT
from um2l.fitting.geometry.link_items import LinkItems
from um2l.fitting.links.sampling import distinct, pair_keys, pairs_of
from um2l.kernels.arrays import Array, Features, spans
from um2l.kernels.signatures import meet_neighbours, sample_tokens
from um2l.kernels.threads import in_parallel

#: A signature is so many keys of eight bytes, and the items are sorted by each.
_KEYS = 24
_WINDOW, _KEPT = 6, 3
_PROBED_PAIRS = 2000
_EVENNESS = 6.0
#: Numbers are cut into cells, which are from this narrow to this wide, in deviations.
_NARROWEST, _WIDEST = 0.02, 0.5
_ROWS_AT_ONCE = 2**15


def near_duplicates(items: LinkItems, is_other: Array) -> Array:
    """Distinct pairs, the first table's item first: for each item, a few close ones."""
    rng = np.random.default_rng(0)
    sides = [np.flatnonzero(is_other == side) for side in (0, 1)]
    random = np.column_stack([rng.choice(side, _PROBED_PAIRS) for side in sides])
    weights, layouts = _weighed_layouts(items, random)
    if not layouts:
        return np.empty((0, 2), int)
    # Each key serves one reason, with shares of its own, so that some do without any one column.
    shares = [rng.dirichlet(_EVENNESS * weights[at % len(weights)]) for at in range(_KEYS)]
    owners = np.concatenate([rng.choice(len(layouts), 8, p=each) for each in shares])
    by_owner = [_bytes(rows, np.sum(owners == at), rng) for at, rows in enumerate(layouts)]
    signatures = np.hstack(by_owner).take(np.argsort(np.argsort(owners, kind="stable")), axis=1)
    del by_owner
    pairs = pairs_of(distinct(pair_keys(_neighbours(signatures, is_other))))
    return np.where(is_other[pairs[:, :1]], pairs[:, ::-1], pairs)


def _weighed_layouts(items: LinkItems, random: Array) -> tuple[Array, list[Features]]:
    """Each reason's shares of the layouts: what they cost, up to where that rules a link out."""
    layouts, reasons, weights = [], [], []
    for k, bias in enumerate(items.reasons.biases):
        for layout, costs in costs_by_layout(items, k, np.vstack([random, random[:, [0, 0]]])):
            apart, alike = costs.reshape(2, -1).mean(axis=1)
            if layout.aims is None and apart > alike:
                layouts.append(layout.rows)
                reasons.append(k)
                weights.append(min(apart - alike, max(bias, 0) + RULED_OUT))
    by_reason = (np.unique(reasons)[:, None] == reasons) * weights
    return by_reason / by_reason.sum(axis=1, keepdims=True), layouts


def _bytes(rows: Features, count: int, rng: np.random.Generator) -> Array:
    out = np.empty((rows.shape[0], count), np.uint8)
    blocks = spans(len(out), _ROWS_AT_ONCE)
    if sparse.issparse(rows):
        held = sparse.csr_array(rows, dtype=np.float32)
        salts = rng.integers(2**32, size=count, dtype=np.uint32) | 1
        columns, starts = sparse.safely_cast_index_arrays(held, np.int32)
        in_parallel(
            lambda at: sample_tokens(held.data, columns, starts, at.start, salts, out[at]), blocks
        )
        return out
    directions, shifts = rng.normal(size=(rows.shape[1], count)), rng.random(count, np.float32)
    spreads = (rows[:: len(rows) // _PROBED_PAIRS + 1] @ directions).std(axis=0) + 1e-30
    widths = spreads * rng.permutation(np.geomspace(_NARROWEST, _WIDEST, count))
    directions = (directions / widths).astype(np.float32)
    for block in blocks:
        cells = np.floor(rows[block].astype(np.float32) @ directions + shifts)
        out[block] = cells.clip(-2e9, 2e9).astype(np.int32)  # of which the last byte is kept
    return out


def _neighbours(signatures: Array, is_other: Array) -> Array:
    keys, rows = signatures.view("<u8"), np.arange(len(signatures), dtype=np.uint64)
    for_row = np.uint64(2 ** len(rows).bit_length() - 1)  # a key's last bits, which say least

    def met(some: slice) -> Array:
        best = np.full((len(keys), _KEPT), -1)
        for key in keys[:, some].T:
            order = (np.sort(key & ~for_row | rows) & for_row).astype(np.uint32)
            meet_neighbours(keys, order, is_other[order], _WINDOW, best)
        return best

    best = np.sort(np.hstack(in_parallel(met, spans(_KEYS, _KEYS // 2))), axis=1)[:, ::-1]
    is_new = (best >= 0) & (np.diff(best, axis=1, prepend=-1) != 0)
    firsts, places = np.nonzero(is_new & (is_new.cumsum(axis=1) <= _KEPT))
    return np.column_stack([firsts, best[firsts, places] & 0xFFFFFFFF])
