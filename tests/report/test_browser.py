import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from um2l import UM2LPairs, UM2LTriplets
from um2l.evaluation.summary import summary_of
from um2l.report import page as report

PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "is_mobile": True}


def look_up(page, words):
    page.fill("#search", words)
    page.keyboard.press("Enter")
    page.wait_for_selector("#item h3:focus")


def listed(page, name):
    rows = page.locator(f"#{name} .pair")
    return rows.evaluate_all("rows => rows.map(row => Number(row.dataset.other))")


def test_the_top_says_what_was_found(model, visit):
    page, summary = visit(model), summary_of(model)
    assert page.inner_text("h1") == summary.headline
    assert page.inner_text("header .verdict") == summary.verdict
    assert page.locator("nav strong").all_inner_texts() == list(model.reasons_["sentence"])
    assert page.locator("nav .confirmed").count() == model.reasons_["confirmed"].sum() == 2
    ranked = model.importances_.sum().nlargest(3).index
    assert page.locator("#columns .bars > span:not(.value)").all_inner_texts() == list(ranked)
    track, fill = (page.locator(f"#trust .{it}").first.bounding_box() for it in ("track", "fill"))
    assert fill["width"] / track["width"] == pytest.approx(summary.scores[0].value, abs=0.01)


def test_an_item_is_found_by_keyboard(model, people, links, visit):
    page = visit(model)
    search = page.get_by_role("combobox", name="Look up an item")
    for _ in range(3):  # past the two reasons
        page.keyboard.press("Tab")
    assert search.evaluate("box => getComputedStyle(box).outlineStyle") == "solid"
    page.keyboard.type("ZOE14")
    assert page.get_by_role("option").count() == people["motto"].str.contains("Zoë14").sum()
    page.keyboard.press("Escape")
    assert search.get_attribute("aria-expanded") == "false"
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp":
        page.keyboard.press(key)
    chosen = page.get_by_role("option", selected=True)
    assert search.get_attribute("aria-activedescendant") == chosen.get_attribute("id")
    page.keyboard.press("Enter")

    item = people.index[140]
    assert page.inner_text("#item h3:focus").startswith(item)
    assert page.locator("#item dd").all_inner_texts() == list(map(str, people.loc[item]))
    assert list(people.index[listed(page, "alike")]) == list(model.neighbors_of(item)["neighbor"])
    suggested = model.suggest(item, 5)["candidate"]
    assert list(people.index[listed(page, "suggested")]) == list(suggested)
    page.get_by_role("button", name="more").press("Enter")
    known = set(links[(links == item).any(axis=1)].ravel()) - {item}
    assert set(people.index[listed(page, "known")]) == known

    page.focus("#item h3")
    other = listed(page, "alike")[0]
    for key in "Tab", "Enter", "Tab", "Enter":  # open the first row, and follow its link
        page.keyboard.press(key)
    page.wait_for_selector(f"#item h3:has-text('Zoë{other}x')")
    page.go_back()
    page.wait_for_selector("#item h3:has-text('Zoë140x')")
    page.fill("#search", "nobody")
    assert page.get_by_role("status").inner_text() == "No item matches."


def test_the_bars_give_the_probability(model, people, visit):
    page = visit(model)
    look_up(page, "<b>7</b>")
    charts = page.locator(".pair").evaluate_all(
        """rows => rows.map(row => (row.open = true) && [
            Number(row.dataset.other),
            [...row.querySelectorAll(".evidence .value")].map(cell => cell.textContent),
            [...row.querySelectorAll(".fill")].map(bar => {
                const [own, track] = [bar, bar.parentNode].map(it => it.getBoundingClientRect());
                return [Number(bar.dataset.size), own.left + own.right - track.left - track.right];
            }),
        ])"""
    )
    assert len(charts) == 15
    for other, (start, *factors, end), bars in charts:
        pair, (sizes, lengths) = [people.index[[7, other]]], np.transpose(bars)
        chance, typical = model.predict_proba(pair)[0, 1], model.evidence(pair)["start", ""][0]
        assert expit(typical + sizes.sum()) == pytest.approx(chance, rel=0.01)
        shown = [float(text.strip("<>%")) / 100 for text in (start, end)]
        assert shown == pytest.approx([expit(typical), chance], rel=0.05, abs=1e-4)
        for size, text in zip(sizes, factors, strict=True):
            assert (text[0] == "\N{MULTIPLICATION SIGN}") == (size > 0)
            if "million" not in text:
                assert np.log(float(text[2:].replace(",", ""))) == pytest.approx(
                    abs(size), abs=0.05
                )
        scale = np.abs(lengths).max() / np.abs(sizes).max()
        np.testing.assert_allclose(lengths, sizes * scale, atol=0.5)


def test_it_works_by_touch_on_a_phone_and_names_stay_text(model, people, visit):
    page = visit(model, color_scheme="dark", **PHONE)
    page.tap("#search")
    page.keyboard.type("</script>")
    assert page.get_by_role("option").first.bounding_box()["height"] >= 44
    page.get_by_role("option").first.tap()
    page.locator("#suggested summary").first.tap()
    assert page.locator("#suggested .evidence").first.is_visible()
    assert "</script><b>" in page.locator("#item dd").all_inner_texts()
    assert page.locator("img, b, i:not(.fold), [title], svg title").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    targets = page.locator(":is(a, button, summary, input):visible")
    assert min(targets.evaluate_all("all => all.map(it => it.offsetHeight)")) >= 44
    has_pale_ink = "getComputedStyle(document.body).color.match(/[0-9]+/)[0] > 128"
    assert page.evaluate(has_pale_ink)
    page.emulate_media(color_scheme="light")
    assert not page.evaluate(has_pale_ink)

    dot = page.locator(".map:has(.row) circle").first
    dot.tap(force=True)
    page.wait_for_selector(f"#item h3:has-text('Zoë{dot.get_attribute('data-item')}x')")
    assert page.locator(".map .row").all_text_contents() == sorted(set(people["hobby"]))


def test_no_other_script_runs(model, browser):
    page = browser.new_page(offline=True)
    added = "<script>document.title = 'ran'</script></body>"
    page.set_content(report.render_report(model).replace("</body>", added))
    assert page.title() != "ran"
    page.fill("#search", "chess")
    assert page.get_by_role("option").count() > 0


def test_two_tables_with_the_same_ids_work_from_both_sides(visit):
    rng = np.random.default_rng(100)
    first = pd.DataFrame({"x": rng.random(60).round(4), "y": rng.random(60).round(4)})
    other = first[::-1].reset_index(drop=True).add(0.002).assign(own=rng.random(60).round(4))
    links = np.column_stack([np.arange(40), 59 - np.arange(40)])
    page = visit(UM2LPairs(first, other_items=other, random_state=100).fit(links))
    look_up(page, f"{first['x'][50]} {first['y'][50]}")
    assert page.inner_text("#item h3") == "50 (first table)"
    assert page.locator("#item dt").all_inner_texts() == ["x", "y"]
    assert listed(page, "suggested")[0] == listed(page, "alike")[0] == 60 + 9
    page.locator("#alike summary").first.click()
    page.get_by_role("link", name="Look up 9 (second table)").click()
    page.wait_for_selector("#item h3:text('9 (second table)')")
    assert listed(page, "suggested")[0] == listed(page, "alike")[0] == 50
    page.goto(page.url.replace("#item-69", "#item-119"))
    page.wait_for_selector("#item h3:text('59 (second table)')")
    assert listed(page, "known") == [0]
    assert 0 not in listed(page, "suggested")


def test_groups_have_their_members_even_without_features(visit):
    pairs = np.transpose(np.triu_indices(60, 1))
    is_listed = np.random.default_rng(100).random(len(pairs)) < 0.6
    links = pairs[np.equal(*(pairs // 20).T) & is_listed]
    names = np.array([f"{'abc'[n // 20]}{n}" for n in range(60)])
    page = visit(UM2LPairs(n_groups=3, random_state=100).fit(names[links]))
    groups = [group.locator("a").all_inner_texts() for group in page.locator("#groups li").all()]
    assert sorted("".join(name[0] for name in group) for group in groups) == ["aaa", "bbb", "ccc"]
    page.locator("#groups a").first.click()
    page.wait_for_selector("#item h3:focus")
    assert page.locator("#item dt").all_inner_texts() == ["groups"]
    assert page.locator("#item dd a").get_attribute("href") == "#reason-2"


def test_triplets_get_neighbours_and_no_chances(visit):
    rng = np.random.default_rng(100)
    items = pd.DataFrame(rng.random((40, 2)), columns=["size", "noise"]).add_prefix("its ")
    rows = rng.permuted(np.tile(np.arange(40), (400, 1)), axis=1)[:, :3]
    gaps = np.abs(items["its size"].to_numpy()[rows[:, 1:]] - items.to_numpy()[rows[:, :1], 0])
    model = UM2LTriplets(items, n_metrics=1, random_state=100).fit(rows[gaps[:, 0] < gaps[:, 1]])
    page = visit(model)
    look_up(page, "3")
    assert listed(page, "alike") == list(model.neighbors_of(3)["neighbor"])
    assert "alike in its size" in page.locator(".pair summary").first.inner_text()
    assert page.locator("#suggested, #known, .evidence, .pair .value").count() == 0


def test_a_page_that_is_full_says_so_and_still_works(model, visit, monkeypatch):
    monkeypatch.setattr(report, "MOST_BYTES", limit := 120_000)
    assert limit * 0.8 < len(report.render_report(model).encode()) <= limit
    page = visit(model)
    held = page.evaluate("[data.cards, data.listings].map(it => Object.keys(it).map(Number))")
    assert f"holds {len(held[0])} of the 150" in page.inner_text("#left-out")
    assert f"like {len(held[1])} of them" in page.inner_text("#left-out")
    look_up(page, f"<b>{held[1][-1]}</b>")
    assert len(listed(page, "alike")) == 5
    page.focus("#search")
    look_up(page, f"<b>{max(set(held[0]) - set(held[1]))}</b>")
    assert "no room" in page.inner_text("#item")
