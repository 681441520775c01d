import shutil

import numpy as np
import pandas as pd
import pytest

from um2l import UM2LPairs
from um2l.report.page import write_report

HOSTILE = "<img src=x onerror=alert(1)> a_b & 5% {{ 7*7 }}"
LONG = "averyveryverylongnamewithoutanyspace" * 3


@pytest.fixture(scope="session")
def people():
    """Awkward ids, column names and values."""
    rng = np.random.default_rng(100)
    columns = {
        HOSTILE: rng.uniform(size=150).round(3),
        LONG: rng.uniform(size=150).round(3),
        "hobby": rng.choice(["</script><b>", "<!--<script>", "chess"], 150),
        "motto": [f"Zoë{n}x likes word{n % 7} and <i>word{n % 11}</i>" for n in range(150)],
    }
    return pd.DataFrame(columns, [f"<b>{n}</b>" for n in range(150)])


@pytest.fixture(scope="session")
def links(people):
    """Two planted reasons: the first column, and the second with the same hobby."""
    pairs = np.transpose(np.triu_indices(150, 1))
    first, second = (np.ptp(people[name].to_numpy()[pairs], axis=1) for name in (HOSTILE, LONG))
    same = np.equal(*people["hobby"].to_numpy(object)[pairs.T])
    listed = np.random.default_rng(100).random(len(pairs)) < 0.8
    return people.index.to_numpy()[pairs[((first < 0.02) | (same & (second < 0.06))) & listed]]


@pytest.fixture(scope="session")
def model(people, links):
    return UM2LPairs(people, n_metrics=2, random_state=100).fit(links)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a model's report. No page may ask for anything, or complain."""
    path, requests, complaints, pages = tmp_path / "page.html", [], [], []

    def opened(model, **options):
        write_report(model, path)
        pages.append(page := browser.new_page(offline=True, **options))
        page.set_default_timeout(10_000)
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda what: complaints.append(str(what)))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert (set(requests), complaints) == ({path.as_uri()}, [])
