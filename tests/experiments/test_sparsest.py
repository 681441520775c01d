import pytest

from um2l.datasets import make_linked_items
from um2l.experiments.patterns.sparsest import Sparsest
from um2l.scores.sets import set_ber


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("n_reasons", "from_search"), [(1, False), (2, True)])
def test_the_paper_s_solver_drops_noise_features(n_reasons, from_search):
    data = make_linked_items(200, n_reasons=n_reasons, view_size=3, n_features=12, random_state=100)
    pairs, y = data.sample_pairs(2000, random_state=100)
    options = {"loss": "smooth_hinge", "solver": "alternating", "from_search": from_search}
    model = Sparsest(data.items, n_reasons, 0, **options).fit(pairs, y)
    assert set_ber(model.support_, data.support) < 0.2  # keeping every feature scores 0.375
