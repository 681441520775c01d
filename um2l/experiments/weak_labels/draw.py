"""Keep one label of each picture, at random."""

import numpy as np

from um2l.experiments.records import Case, Tree


def draw(data: Tree, rng: np.random.Generator, shown: int) -> Case:
    """The figure shows `shown` pictures with a hidden label, drawn before anything is learned."""
    labels = data["labels"]
    kept = (labels * (1 + rng.random(labels.shape))).argmax(axis=1)
    mixed = np.flatnonzero(labels.sum(axis=1) > 1)
    sheet = rng.permutation(len(mixed))[:shown]
    return Case(
        given={"X": data["X"], "y": kept, "classes": data["classes"]},
        truth={"labels": labels, "shown": mixed[sheet], "pictures": data["pictures"][sheet]},
    )
