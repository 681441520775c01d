"""Splink's side of the race on generated records. It runs in their folder, without um2l.

The chances of a match's levels come from the known matches, and those of other pairs from a sample.
It is told the true share of matches. A pair is compared if it agrees in one of the `BLOCKS`.
"""

import duckdb
import splink.comparison_level_library as levels
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink.comparison_library import CustomComparison, ExactMatch, LevenshteinAtThresholds

RECORDS = """
    select id as unique_id, name, address, town, born, split_part(name, ' ', 1) as given,
    split_part(name, ' ', -1) as family from read_csv(?)
"""
BLOCKS = [("name",), ("address", "town"), ("born", "given"), ("born", "family"), ("born", "town")]
OVERLAP = 0.6


def main() -> None:
    database = duckdb.connect(config={"threads": 1})
    api, sides = DuckDBAPI(database), ("items", "other_items")
    rows = [database.sql(RECORDS, params=[f"{side}.csv"]).to_arrow_table() for side in sides]
    slips = [levels.CustomLevel(f"abs(born_l - born_r) <= {days}") for days in (0, 1, 31, 366)]
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=[
            LevenshteinAtThresholds("name", 1).configure(term_frequency_adjustments=True),
            LevenshteinAtThresholds("address", 1),
            ExactMatch("town").configure(term_frequency_adjustments=True),
            CustomComparison([levels.NullLevel("born"), *slips, levels.ElseLevel()], "born"),
        ],
        blocking_rules_to_generate_predictions=[block_on(*fields) for fields in BLOCKS],
        probability_two_random_records_match=OVERLAP / len(rows[1]),
        retain_matching_columns=False,
    )
    tables = [api.register(t, dataset_display_name=s) for t, s in zip(rows, sides, strict=True)]
    linker = Linker(tables, settings, log_level="ERROR")
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    labels = database.sql(
        "select 'items' as source_dataset_l, first as unique_id_l, "
        "'other_items' as source_dataset_r, second as unique_id_r from 'known.csv'"
    )
    linker.training.estimate_m_from_pairwise_labels(api.register(labels.to_arrow_table()))
    found = linker.inference.predict(0.5).as_duckdbpyrelation()
    found.select("unique_id_l, unique_id_r").to_csv("found.csv")


if __name__ == "__main__":
    main()
