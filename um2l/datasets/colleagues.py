"""A generated network over a mixed table."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from um2l.datasets.networks import network


def make_colleagues(n_items: int = 120, *, random_state: Any = None) -> dict[str, Any]:
    """People are linked by an office or a like age, and seniors more often. Height is noise."""
    rng = np.random.default_rng(random_state)
    office = rng.choice(["north", "east", "south", "west", "centre"], n_items)
    age, senior = rng.uniform(20, 65, n_items), rng.random(n_items) < 0.3
    columns = {"office": office, "age": age, "senior": senior}
    people = pd.DataFrame(columns | {"height": rng.normal(170, 10, n_items)})
    i, j = np.triu_indices(n_items, 1)
    alike = (office[i] == office[j]) | (np.abs(age[i] - age[j]) < 2)
    linked = rng.random(len(i)) < expit(-5 + 4 * alike + 0.7 * senior[i] + 0.7 * senior[j])
    return network(people, np.column_stack([i, j])[linked])
