from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from um2l.datasets.readers import READERS
from um2l.experiments.configuration import (
    ConfigurationError,
    blocks,
    checked,
    experiments_in,
    method_options,
    seeds_of,
)

CHECKOUT = Path(__file__).parents[2]


def read(path):
    return yaml.load((CHECKOUT / path).read_text(), yaml.CSafeLoader)


def configured(*changes):
    config = read("config/datasets.yaml") | read("config/config.yaml")
    for change in changes:
        update_config(config, change)
    return checked(config, read("workflow/schemas/config.yaml"))


def test_the_default_needs_no_address():
    config = configured()
    used = [name for section in experiments_in(config).values() for name in section["datasets"]]
    files = [file for name in used for file in config["catalogue"][name].get("files", [])]
    assert files
    assert all("wheel" in file for file in files)


def test_the_paper_runs_a_second_solver_on_fewer_seeds():
    config = configured(read("config/paper.yaml"))
    assert seeds_of(config, "ablation", "triplet_ads") == range(30)
    assert seeds_of(config, "ablation", "triplet_ads_alternating") == range(5)
    options = method_options(config["ablation"], "triplet_ads_alternating")
    assert options == method_options(config["ablation"], "triplet_ads") | {"solver": "alternating"}
    assert method_options(config["ablation"], "defaults") == {}


def test_a_data_set_can_have_its_own_number_of_seeds():
    config = configured(read("config/paper.yaml"))
    assert seeds_of(config, "links", "boosting", "lazega") == range(10)
    assert seeds_of(config, "links", "boosting", "cora") == range(3)


def test_the_schema_knows_every_reader():
    dataset = read("workflow/schemas/config.yaml")["$defs"]["dataset"]
    assert dataset["properties"]["reader"]["enum"] == list(READERS)


def test_numbers_given_as_text_are_numbers_but_names_stay_text():
    config = configured(
        {"results": "2024", "ablation": {"seeds": "3", "protocol": {"alpha": "1e-3"}}},
        {"studies": {"example": {"id": "1", "model": {"alpha": "1e-3"}}}},
    )
    assert (config["results"], config["ablation"]["seeds"]) == ("2024", 3)
    assert config["ablation"]["protocol"]["alpha"] == 0.001
    study = config["studies"]["example"]
    assert (study["id"], study["model"]) == ("1", {"alpha": 0.001})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds_per_jobs": 1}, "'seeds_per_jobs'. Did you mean 'seeds_per_job'"),
        ({"ablation": {"cases": {"test_size": 0.1}}}, "key in ablation.cases: 'test_size'"),
        ({"ablation": {"datasets": ["glas"]}}, "data set in ablation.datasets: 'glas'"),
        ({"views": {"only": ["tsne"]}}, "method in views.only: 'tsne'"),
        ({"views": {"methods": {"ads": {"option": {}}}}}, "views.methods.ads: 'option'"),
        ({"links": {"seeds_by_dataset": {"lazga": 2}}}, "links.seeds_by_dataset: 'lazga'"),
        ({"patterns": {"seeds": 0}}, "patterns.seeds: 0 is less"),
        ({"studies": {"mine": {"items": "a.csv", "pair": "b.csv"}}}, "studies.mine: 'pair'"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(ConfigurationError, match=message):
        configured(change)


@pytest.mark.parametrize("size", [1, 3, 10, 50])
def test_blocks_cover_the_seeds_and_full_ones_stay_put(size):
    cut = blocks(range(98, 125), size)
    assert [seed for a, b in cut for seed in range(a, b + 1)] == list(range(98, 125))
    assert max(b - a + 1 for a, b in cut) <= size
    assert set(cut[:-1]) <= set(blocks(range(98, 160), size))


def test_every_figure_has_a_caption():
    captions = read("workflow/report/captions.yaml")
    for name, section in experiments_in(configured(read("config/paper.yaml"))).items():
        assert set(section.get("figures", [])) <= set(captions[name].get("figures", [])), name
