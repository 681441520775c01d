import numpy as np
from scipy.linalg import eigh

from um2l.fitting.links import views


def test_a_view_without_two_folds_is_that_of_the_other_items_alone():
    rng = np.random.default_rng(0)
    scores = (rng.normal(size=(300, 6)) + 5).astype(np.float32)
    order, folds = np.argsort(scores[:, 0]), views.deal(300, rng)
    links = np.vstack([np.column_stack([order[:-step], order[step:]]) for step in (1, 2)])
    weights = rng.random(len(links))
    moments = views._Moments.of(scores, views.link_graph(links, weights, 300), folds)
    directions, centre = moments.agreeing_directions(np.arange(6) > 1)

    is_kept = (folds[links] > 1).all(axis=1)
    ends = np.vstack([links[is_kept], links[is_kept, ::-1]])
    first, second, weights = *scores[ends.T], np.tile(weights[is_kept], 2)
    both = np.cov(first.T, second.T, aweights=weights, bias=True)
    spread = both[:6, :6] + views._RIDGE * both.diagonal().mean() * np.eye(6)
    agreement, expected = eigh(both[:6, 6:], spread)
    expected *= np.sqrt(agreement.clip(0))
    np.testing.assert_allclose(directions @ directions.T, expected @ expected.T, atol=2e-4)
    np.testing.assert_allclose(centre, np.average(first, 0, weights) @ directions, atol=1e-4)
