import numpy as np
import pytest

from um2l.comparisons.base import indicators
from um2l.fitting.links import sampling
from um2l.fitting.links.coverage import covered_items
from um2l.fitting.links.sampling import Sampler, pair_keys


def test_the_rates_are_the_chances_of_being_drawn(monkeypatch):
    monkeypatch.setattr(sampling, "_FEWEST_NON_LINKS", 300)
    rng = np.random.default_rng(0)
    codes, links = rng.integers(12, size=60), np.array([[0, 1], [5, 2], [1, 0]])
    holdings = [indicators(codes), indicators(np.arange(60) // 2)]
    counts, rates = {}, {}
    for _ in range(400):
        sample = Sampler(holdings, np.arange(60)).around(links, np.ones(3), rng)
        assert sample.n_links == 2
        for key, rate in zip(pair_keys(sample.pairs[2:]), sample.rates[2:], strict=True):
            counts[key], rates[key] = counts.get(key, 0) + 1, rate
    assert len(counts) == 60 * 59 // 2 - 2
    seen, expected = np.array([[counts[key] / 400, rates[key]] for key in counts]).T
    assert expected.max() > 5 * expected.min()
    assert np.std((seen - expected) / np.sqrt(expected * (1 - expected) / 400)) == pytest.approx(
        1, abs=0.1
    )


def test_items_count_as_non_links_unless_they_were_plainly_never_asked():
    rng = np.random.default_rng(0)
    noise, is_late = rng.normal(size=(200, 2)), np.arange(200)[:, None] // 100 * 2.0 - 1
    dense_half, duplicates = rng.integers(100, size=(1000, 2)), np.arange(20).reshape(10, 2)
    assert len(covered_items(dense_half, np.ones(200), [noise])) == 100
    assert len(covered_items(dense_half, np.ones(200), [noise, is_late])) == 200
    assert len(covered_items(duplicates, np.ones(200), [noise])) == 200
