"""The comparers that are learned from the links themselves: views, and predicted groups."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from um2l.comparisons.base import Comparer
from um2l.comparisons.categories import CategoryComparer
from um2l.comparisons.profiles import Profile
from um2l.comparisons.views import Embedded, LearnedView
from um2l.fitting.links.design import Trait
from um2l.fitting.links.groups import Memberships, predict_groups
from um2l.fitting.links.views import PrincipalScores, learn_view

# A profile is dense, so beyond this it is made of the first so many columns' traits.
_MOST_PROFILE_CELLS = 2**22


def learned_comparers(
    comparers: list[Comparer],
    items: list[Any],
    traits: list[Trait],
    graph: sparse.csr_array,
    rng: np.random.Generator,
) -> Iterator[tuple[LearnedView, Embedded]]:
    """Each with the training items, cross-fitted.

    Wide columns get a view and groups of their own, and the narrow ones predict groups together.
    """
    groups = cache(lambda: Memberships.of(graph, rng))
    has_groups = Memberships.exist_in(graph)
    in_wide: set[int] = set()
    last_traits = {trait.owner: trait for trait in traits}
    for owner, trait in last_traits.items():
        source = comparers[owner]
        if trait.components is None or source.points(items[owner]) is None:
            continue
        yield learn_view(source, trait.components, graph, rng)
        if has_groups and not isinstance(source, CategoryComparer):
            in_wide.update(source.columns)
            yield predict_groups(source, trait.components.leading(), groups(), rng)
    narrow = [owner for owner in last_traits if in_wide.isdisjoint(comparers[owner].columns)]
    widths = np.array([sum(len(t.axes) for t in traits if t.owner == owner) for owner in narrow])
    narrow = [
        at
        for at, width in zip(narrow, widths.cumsum(), strict=True)
        if width * graph.shape[0] < _MOST_PROFILE_CELLS
    ]
    if has_groups and len(narrow) > 1:
        profile, points = Profile.fit(
            [comparers[at] for at in narrow], [items[at] for at in narrow]
        )
        yield predict_groups(
            profile, PrincipalScores.of(points, int(rng.integers(2**31))).leading(), groups(), rng
        )
