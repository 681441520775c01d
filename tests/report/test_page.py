import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from um2l import UM2LClassifier, UM2LTriplets
from um2l.experiments.study import Study, run_study
from um2l.report.page import render_report, write_report

HOSTILE = "<img src=x onerror=alert(1)> a_b & 5% {{ 7*7 }}"
LONG = "averyveryverylongnamewithoutanyspace" * 3


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Two planted reasons, in columns with awkward names."""
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(100)
    ids = pd.Index([f"<b>{n}</b>" for n in range(150)], name="id")
    values = rng.uniform(size=(150, 3)).round(3)
    pd.DataFrame(values, ids, [HOSTILE, LONG, "noise"]).to_csv(folder / "items.csv")
    first, second = rng.integers(150, size=(2, 3000))
    linked = (abs(values[first] - values[second])[:, :2] < 0.08).any(axis=1)
    pairs = pd.DataFrame({"a": ids[first], "b": ids[second], "linked": linked})
    pairs.to_csv(folder / "pairs.csv", index=False)
    settings = {"n_metrics": 2, "alpha": 0.01}
    return run_study(
        Study(folder / "items.csv", pairs=folder / "pairs.csv", folds=3, model=settings)
    )


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("width", [340, 1200])
def test_the_page_works_offline_in_a_browser(model, browser, tmp_path, width):
    write_report(model, tmp_path / "page.html")
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((tmp_path / "page.html").as_uri())

    assert (len(requests), complaints) == (1, [])
    assert page.locator("img, script, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.inner_text("h1") == "2 reasons for being alike"
    assert set(page.locator(".reason h2").all_inner_texts()) == {
        f"Alike in {HOSTILE}",
        f"Alike in {LONG}",
    }
    score = np.mean(model.metadata_["held_out"]["folds"]["model"])
    assert page.locator("#trust .value").first.inner_text() == f"{score:.1%}"
    track, fill = (
        page.locator(f"#trust .{name}").first.bounding_box() for name in ("track", "fill")
    )
    assert fill["width"] / track["width"] == pytest.approx(score, abs=0.01)

    for section in page.locator(".reason").all():
        assert section.locator(".map circle").count() == 150
        assert section.locator(".map .own").bounding_box()["width"] > 100
        examples = [pair.locator("tr td:first-of-type") for pair in section.locator("tbody").all()]
        gaps = [np.ptp(list(map(float, pair.all_inner_texts()))) for pair in examples]
        assert len(gaps) == 3
        assert max(gaps) < 0.1
    assert page.locator("#convergence .curve").bounding_box()["width"] > 100


@pytest.mark.parametrize("as_features", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_columns", [1, 30])
def test_models_fitted_on_arrays_have_a_report(as_features, n_columns):
    rng = np.random.default_rng(100)
    X = as_features(rng.poisson(0.5, (40, n_columns)).astype(float))
    settings = {"n_metrics": 2, "alpha": 0.01, "random_state": 100}
    classifier = UM2LClassifier(**settings).fit(X, np.arange(40) % 8)
    triplets = UM2LTriplets(X, rank="diagonal", **settings).fit(rng.permutation(39).reshape(13, 3))
    assert "(other classes)" in render_report(classifier)
    for model in classifier, triplets:
        page = render_report(model)
        assert page.count('class="map"') == model.n_metrics_
        assert '"nan"' not in page
