"""Sample triplets from both views, and add noise features."""

import numpy as np

from um2l.datasets.colour_shape import ColourShape, colour_shape_from
from um2l.experiments.records import Case, Tree


def draw(
    data: ColourShape | Tree, rng: np.random.Generator, triplets_per_item: int, n_noise: int = 0
) -> Case:
    if isinstance(data, ColourShape):
        views, attributes = [data.items[:, view] for view in data.support], data.attributes
    else:
        views, attributes = list(data["views"].values()), data["attributes"]
    for_noise, for_triplets = rng.spawn(2)  # so that noise leaves the triplets as they were
    (colour, shape), (colours, shapes) = views, attributes
    objects = colour_shape_from(
        colour, shape, colours, shapes, n_noise=n_noise, random_state=for_noise
    )
    triplets = objects.sample_triplets(triplets_per_item, random_state=for_triplets)
    return Case(
        given={"items": objects.items, "triplets": triplets},
        truth={"attributes": objects.attributes},
    )
