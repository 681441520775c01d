"""Splink's side of the race on DBLP-ACM. It runs in a split's folder, without um2l.

Levels are graded by shared words. The chances of a match's levels come from the known matches, and
those of other pairs from a sample. `matches` blocks on the year or the title; `all` blocks nothing.
"""

import sys
from typing import Any

import duckdb
import splink.comparison_level_library as levels
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink.comparison_library import CustomComparison, ExactMatch

# The two tables name each venue in their own ways, which the known matches translate.
VENUES = """
    create table venues as select b.venue, mode(a.venue) as usual from 'known.csv' k
    join 'items.csv' a on a.id = k.first join 'other_items.csv' b on b.id = k.second group by 1
"""
WORDS = "list_distinct(regexp_extract_all(strip_accents(lower({})), '[a-z0-9]{{2,}}'))"
RECORDS = f"""
    select id as unique_id, title, year, coalesce(usual, venue) as venue,
    {WORDS.format("title")} as title_words, nullif({WORDS.format("authors")}, []) as names
    from read_csv(?) left join venues using (venue)
"""


def overlaps(column: str, shares: list[float], size: str) -> list[Any]:
    """Levels of the shared words, as a share of the `least` or the `greatest` of the two lists."""
    shared = f"len(list_intersect({column}_l, {column}_r))"
    total = f"greatest(1, {size}(len({column}_l), len({column}_r)))"
    return [levels.CustomLevel(f"{shared} >= {share} * {total}") for share in shares]


def comparisons() -> list[Any]:
    title = [
        levels.NullLevel("title"),
        levels.ExactMatchLevel("title", term_frequency_adjustments=True),
        *overlaps("title_words", [0.8, 0.6], "greatest"),
        *overlaps("title_words", [0.9], "least"),
        *overlaps("title_words", [0.4, 0.2], "greatest"),
        levels.ElseLevel(),
    ]
    authors = [
        levels.NullLevel("names"),
        *overlaps("names", [1, 0.7, 0.4, 0.01], "greatest"),
        levels.ElseLevel(),
    ]
    return [
        CustomComparison(title, "title"),
        CustomComparison(authors, "names"),
        ExactMatch("venue").configure(term_frequency_adjustments=True),
        ExactMatch("year"),
    ]


def linker(database: Any, prefix: str, settings: Any) -> tuple[Linker, DuckDBAPI]:
    api = DuckDBAPI(duckdb.connect(config={"threads": 1}))
    tables = [
        api.register(
            database.sql(RECORDS, params=[f"{prefix}{name}.csv"]).to_arrow_table(),
            dataset_display_name=name,
        )
        for name in ("items", "other_items")
    ]
    return Linker(tables, settings, log_level="ERROR"), api


def main(task: str) -> None:
    database = duckdb.connect(config={"threads": 1})
    database.execute(VENUES)
    known, left, right, new_left, new_right = (
        database.read_csv(f"{name}.csv").shape[0]
        for name in ("known", "items", "other_items", "new_items", "new_other_items")
    )
    rules = [block_on("year"), block_on("title")] if task == "matches" else ["1 = 1"]
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=comparisons(),
        blocking_rules_to_generate_predictions=rules,
        # As many of the new records have a match as of the old.
        probability_two_random_records_match=known / (left + right) / new_left
        + known / (left + right) / new_right,
    )
    trained, api = linker(database, "", settings)
    trained.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    labels = database.sql(
        "select 'items' as source_dataset_l, first as unique_id_l, "
        "'other_items' as source_dataset_r, second as unique_id_r from 'known.csv'"
    )
    trained.training.estimate_m_from_pairwise_labels(api.register(labels.to_arrow_table()))
    new, _ = linker(database, "new_", trained.misc.save_model_to_json())
    found = new.inference.predict(0.5 if task == "matches" else None).as_duckdbpyrelation()
    found.select("unique_id_l, unique_id_r, match_weight").to_csv("found.csv")


if __name__ == "__main__":
    main(sys.argv[1])
