"""The real workflow, in a folder outside the checkout whose path has spaces."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from um2l.datasets.checksums import checksum
from um2l.estimators.persistence import load_model, model_from_tree
from um2l.experiments.records import read_record
from um2l.experiments.study import Study, run_study

SUMMARIES = {"score/ablation", "table/ablation/error", "index"}


def scores(project, experiment="ablation"):
    table = pd.read_csv(project.results / experiment / "scores.csv")
    timeless = table[table["measure"] != "fit_seconds"]
    return timeless.set_index(["dataset", "method", "measure", "seed"])["value"]


def test_every_target_finds_its_planted_truth(finished):
    assert scores(finished)["blobs"].max() < 0.2
    patterns = scores(finished, "patterns")["two_reasons"]
    assert patterns["all_features", "ber", 100] == pytest.approx(5 / 16)  # 3 of 8 are true
    assert patterns["defaults", "ber", 100] < 0.1
    assert patterns["annealed", "reason_share", 100] > 0.9
    views = scores(finished, "views")["colour_shape"]
    assert min(views["ads", "psnmi", 100], views["defaults", "psnmi", 100]) > 0.8
    assert views["ads_by_alpha@0.01", "view_count", 100] == 2
    assert views["ads_by_alpha@1000.0", "view_count", 100] == 0
    assert scores(finished, "classification")["blobs"].xs("error", level="measure").max() < 0.2
    assert scores(finished, "metric_count")["blobs", "ads@2", "error", 100] < 0.2
    assert scores(finished, "circles")["planted_circles", "defaults", "ber", 100] < 0.25
    assert scores(finished, "named_reasons")["planted_subjects", "defaults", "known", 100] > 0.85
    assert scores(finished, "weak_labels")["digit_pairs", "euclidean", "first_proposal", 100] > 0.7
    links = scores(finished, "links")["colleagues"].xs("auc", level="measure")
    assert links.index.unique("seed").tolist() == [100, 101]
    assert links.min() > 0.7
    recall = scores(finished, "hidden_links")["colleagues"]
    assert recall["um2l", "recall", 100] > recall["adamic_adar", "recall", 100] > 0.1
    assert scores(finished, "matching").min() > 0.9
    assert scores(finished, "materials").xs("accuracy", level="measure").min() > 0.8
    assert load_model(finished.results / "studies/example/model.h5").n_metrics_ == 2


def test_a_study_in_parts_is_the_study_in_one(finished):
    examples = Path(__file__).parents[2] / "data" / "examples"
    settings = {"id": "customer", "folds": 2, "model": {"n_metrics": 2, "alpha": 1e-2}}
    whole = run_study(Study(examples / "customers.csv", pairs=examples / "pairs.csv", **settings))
    in_parts = load_model(finished.results / "studies/example/model.h5")
    assert in_parts.metadata_ == whole.metadata_
    pd.testing.assert_frame_equal(in_parts.importances_, whole.importances_)
    expected, found = (
        whole.suggest(n_links=3),
        pd.read_csv(finished.results / "studies/example/suggestions.csv"),
    )
    assert found["candidate"].tolist() == expected["candidate"].tolist()
    np.testing.assert_allclose(found["probability"], expected["probability"], rtol=1e-5)


def test_the_run_ends_by_naming_an_index_of_everything(finished):
    assert "Results:\n  my results/index.html\n" in finished.output
    page = (finished.results / "index.html").read_text()
    linked = {finished.results / link for link in re.findall(r'(?:href|src)="([^#"]+)"', page)}
    assert all(file.stat().st_size for file in linked)
    for pattern in ("*/figures/*", "*/tables/*.tex", "*/scores.csv", "studies/*/report.html"):
        assert set(finished.results.glob(pattern)) <= linked
    for text in [
        "Table 2 of the TPAMI supplement",
        "<b>Real data:</b> Toy",
        "<b>Generated data:</b> Blobs &amp; noise",
        "<b>Generated data, as a stand-in:</b> Generated (for Objects)",
        "<span>Blobs &amp; noise",
        '<p class="run">This is the quick run',
        "<h3>Table 1: ",
        "own method: Triplets ADS.",
        "<dt>BER</dt><dd>Balanced error rate",
        "How the views merge and vanish",
    ]:
        assert text in page


def test_the_scheduler_wakes_only_when_a_job_ends(finished):
    assert 0 < finished.output.count("Ready jobs:") <= finished.output.count("Finished jobid:") + 1


def test_snakemake_s_report_holds_the_tables_and_the_captioned_figures(finished, tmp_path):
    finished.run("--report", tmp_path / "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as report:
        assert {"error.html", "alpha_sweep.png"} <= {Path(name).name for name in report.namelist()}
        assert b"How the views merge and vanish" in report.read("report/report.html")


def test_the_replication_page_is_written_only_on_request(finished, tmp_path):
    page = tmp_path / "results.md"
    assert finished.pending(replication_page=str(page)) == set()
    assert "replication" in finished.run("replication", succeeds=False)
    finished.run("replication", replication_page=str(page))
    text = page.read_text()
    assert f"{os.cpu_count()} cores" in text
    assert (finished.results / "views/tables/psnmi.md").read_text() in text
    assert "| **not testable** | This run has no ber for alternating, km" in text
    assert "changing the result. (NIPS Theorem 2) | **reproduced** |" in text


def test_tables_name_the_solver_the_stand_in_and_the_published_number(finished):
    error = (finished.results / "ablation/tables/error.tex").read_text()
    assert "annealed" in error
    assert r"Blobs \& noise" in error
    psnmi = pd.read_csv(finished.results / "views/tables/psnmi.csv", index_col=[0, 1])
    assert psnmi.loc[("Generated (stand-in for Objects)", "published"), "ADS"] == 1


def test_a_run_holds_its_model_and_how_it_was_made(finished):
    run = read_record(finished.results / "ablation/runs/toy/triplet_ads/seeds_100-101.h5")
    cases = finished.results / "ablation/cases/toy/seeds_100-101.h5"
    assert [file["sha256"] for file in run["provenance"]["inputs"]] == [checksum(cases)]
    assert run["provenance"]["settings"]["seeds"] == [100, 101]
    assert "numba" in run["provenance"]["versions"]
    model = model_from_tree(run["methods"]["triplet_ads"]["101"]["model"])
    assert (model.n_metrics, model.voting, model.random_state) == (3, "pooled", 101)


def test_nothing_reruns_for_threads_or_for_the_mirror(finished):
    assert finished.pending("--cores", "2", threads_per_fit=2, data_mirror=None) == set()


def test_a_variant_s_setting_reruns_that_variant(finished):
    change = {"methods": {"triplet_ads": {"options": {"alpha": "1e-3"}}}}
    fits = {f"fit/ablation/{name}/triplet_ads/seeds_100-101" for name in ("blobs", "toy")}
    assert finished.pending(ablation=change) == fits | SUMMARIES


def test_a_data_set_s_setting_reruns_that_data_set(finished):
    fits = {f"fit/ablation/toy/{name}/seeds_100-101" for name in ("triplet_ads", "euclidean")}
    expected = {"prepare/toy", "draw/ablation/toy/seeds_100-101"} | fits | SUMMARIES
    expected |= {"table/patterns/ber", "figure/patterns/features_by_method"}
    changes = {"toy": {"options": {"drop": [0]}}, "two_reasons": {"title": "Renamed"}}
    assert finished.pending(catalogue=changes) == expected


def test_more_seeds_compute_only_the_new_blocks(finished):
    pending = finished.pending("ablation", seeds_per_job=2, ablation={"seeds": 4}) - SUMMARIES
    assert len(pending) == 6
    assert all(job.endswith("seeds_102-103") for job in pending)


def test_one_data_set_variant_and_seed_can_be_asked_for(finished):
    pending = finished.pending("my results/ablation/runs/toy/pair_ovs/seeds_7-7.h5")
    assert pending == {"draw/ablation/toy/seeds_7-7", "fit/ablation/toy/pair_ovs/seeds_7-7"}


def test_edits_to_code_rerun_what_can_reach_it(finished, checkout, tmp_path):
    for folder in ("um2l", "config", "workflow"):
        without_caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(checkout / folder, tmp_path / folder, ignore=without_caches)
    for file in ("Snakefile", "environment.yml"):
        shutil.copy(checkout / file, tmp_path)
    targets = ["ablation/scores.csv", "patterns/figures/features_by_method.png"]
    targets.append("classification/scores.csv")

    def pending_after(edits):
        for module, line in edits.items():
            with (tmp_path / "um2l" / module).open("a") as file:
                file.write(f"{line}\n")
        return finished.pending(*(f"my results/{path}" for path in targets), source=tmp_path)

    cheap = {"figure/patterns/features_by_method", "score/ablation"}
    assert pending_after({"solvers/annealed.py": "# A comment."}) == set()
    edits = {
        "plots/feature_sets.py": "EDITED = True",
        "experiments/ablation/score.py": "EDITED = True",
    }
    assert pending_after(edits) == cheap
    ours = ["solvers/annealed.py", "estimators/classifier.py", "fitting/classes/mining.py"]
    assert pending_after(dict.fromkeys(ours, "EDITED = True")) == cheap | {
        "fit/patterns/two_reasons/defaults/seeds_100-100",
        "fit/classification/blobs/defaults/seeds_100-100",
        "score/classification",
        "fit/ablation/blobs/triplet_ads/seeds_100-101",
        "fit/ablation/toy/triplet_ads/seeds_100-101",
        "fit/patterns/two_reasons/annealed/seeds_100-100",
        "score/patterns",
    }


def test_other_blocks_more_cores_and_a_kill_give_the_same_scores(finished, project):
    arguments = ["my results/ablation/scores.csv", "--cores", "2", "--rerun-incomplete"]
    changes = {"seeds_per_job": 1, "ablation": {"datasets": ["toy"]}}
    with subprocess.Popen(
        project.command(*arguments, **changes),
        cwd=project.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as snakemake:
        while snakemake.poll() is None and not any(project.results.glob("*/runs/*/*/seeds*")):
            time.sleep(0.02)
        os.killpg(snakemake.pid, signal.SIGKILL)
    assert not (project.results / "ablation/scores.csv").exists()
    project.run("--unlock")
    project.run(*arguments, **changes)
    pd.testing.assert_series_equal(
        scores(project)["toy"], scores(finished)["toy"], check_exact=True
    )


def test_a_mistyped_key_stops_the_run_by_name(project):
    output = project.run(succeeds=False, ablation={"seed": 3})
    assert "Unknown key in ablation: 'seed'. Did you mean 'seeds'?" in output
    assert "Traceback" not in output


def test_an_unknown_data_set_stops_the_run_by_name(project):
    output = project.run(succeeds=False, ablation={"datasets": ["glas"]})
    assert "Unknown data set in ablation.datasets: 'glas'. Did you mean 'glass'?" in output


def test_a_wrong_checksum_stops_the_run_by_name(project):
    project.mirrored.write_text("1,2,3\n")
    output = project.run("my results/datasets/toy.h5", succeeds=False)
    assert "my mirror/toy/toy.csv has the checksum" in output
    assert not list((project.folder / "data/downloads/toy").glob("*"))


def test_it_runs_as_a_module_of_another_workflow(checkout, tmp_path):
    settings = {"targets": ["weak_labels"], "results": "theirs"}
    settings["weak_labels"] = {"only": ["frequency"], "seeds": 1, "figures": []}
    (tmp_path / "Snakefile").write_text(
        f"module um2l:\n    snakefile: {str(checkout / 'Snakefile')!r}\n    config: {settings}\n"
        "use rule * from um2l as um2l_*\n"
    )
    command = [sys.executable, "-m", "snakemake", "um2l_all", "--cores=1", "--scheduler=greedy"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=300)
    assert "Label frequency" in (tmp_path / "theirs/index.html").read_text()
