"""Write the example tables: `python data/examples/generate.py [FOLDER]`.

Everything is made up. The planted reasons are listed in README.md.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from um2l.datasets import make_records

REASONS = (("age", "income"), ("visits_a_month", "basket_value"), ("hobby", "joined"))
N_CUSTOMERS, N_NEW, N_LINKS, N_TRIPLETS, N_PRODUCTS = 400, 5, 1_200, 1_500, 240
LINKED_SHARE = 0.03  # of all pairs, for each reason
RATINGS = (0.1, 0.1, 0.2, 0.3, 0.2, 0.1)  # the chances of one to five stars, and of a blank


def make_customers(rng: np.random.Generator, count: int) -> pd.DataFrame:
    """Ten independent columns, of which four play no part in any link."""
    columns = {
        "age": rng.integers(18, 80, count),
        "income": rng.integers(18, 120, count) * 1_000,
        "region": rng.choice(["north", "east", "south", "west"], count),
        "hobby": rng.choice(["cooking", "cycling", "gardening", "music"], count),
        "joined": np.datetime64("2016-01-01") + rng.integers(0, 3_300, count),
        "visits_a_month": rng.uniform(0.5, 12, count).round(1),
        "basket_value": rng.uniform(8, 140, count).round(2),
        "pays_by": rng.choice(["card", "cash", "phone"], count),
        "km_to_shop": rng.gamma(2, 3, count).round(1),
        "rating": pd.array(rng.choice([1, 2, 3, 4, 5, np.nan], count, p=RATINGS), dtype="Int64"),
    }
    ids = pd.Index([f"C{number:03d}" for number in range(1, count + 1)], name="customer")
    return pd.DataFrame(columns, index=ids)


def planted_links(customers: pd.DataFrame) -> np.ndarray:
    """Whether two customers are among the closest pairs for any one reason, shape (n, n)."""
    linked = np.zeros((len(customers),) * 2, dtype=bool)
    for reason in REASONS:
        distances = sum(_squared_gaps(customers[column]) for column in reason)
        linked |= distances < np.quantile(distances, LINKED_SHARE)
    return linked


def _squared_gaps(column: pd.Series) -> np.ndarray:
    values = column.to_numpy()
    if values.dtype == object:
        return 2.0 * (values[:, None] != values)
    values = values.astype(float)
    return ((values[:, None] - values) / values.std()) ** 2


def make_pairs(rng: np.random.Generator, ids: pd.Index, linked: np.ndarray) -> pd.DataFrame:
    """Equally many links and non-links."""
    kinds = [np.argwhere(np.triu(kind, 1)) for kind in (linked, ~linked)]
    first, second = rng.permutation(np.vstack([rng.choice(k, N_LINKS, False) for k in kinds])).T
    answers = np.where(linked[first, second], "yes", "no")
    return pd.DataFrame({"first": ids[first], "second": ids[second], "linked": answers})


def make_triplets(rng: np.random.Generator, ids: pd.Index, linked: np.ndarray) -> pd.DataFrame:
    """A link, and a third customer who is not linked to the anchor."""
    others = ~np.eye(len(ids), dtype=bool)
    anchor, closer = rng.choice(np.argwhere(linked & others), N_TRIPLETS, False).T
    farther = [rng.choice(np.flatnonzero(~linked[at])) for at in anchor]
    return pd.DataFrame({"anchor": ids[anchor], "closer": ids[closer], "farther": ids[farther]})


def make_products(rng: np.random.Generator) -> pd.DataFrame:
    """Products whose shelf follows from their weight and how long they keep."""
    shelf = rng.integers(0, 3, N_PRODUCTS)
    columns = {
        "shelf": np.array(["fresh", "pantry", "bulk"])[shelf],
        "weight_g": rng.normal(np.array([450, 450, 900])[shelf], 110).round().astype(int),
        "keeps_days": rng.normal(np.array([30, 70, 70])[shelf], 9).round().astype(int),
        "price": rng.uniform(1, 15, N_PRODUCTS).round(2),
        "wrapping": rng.choice(["glass", "paper", "plastic"], N_PRODUCTS),
        "origin": rng.choice(["local", "national", "imported"], N_PRODUCTS),
        "sold_a_week": rng.integers(5, 300, N_PRODUCTS),
    }
    ids = pd.Index([f"P{number:03d}" for number in range(1, N_PRODUCTS + 1)], name="product")
    return pd.DataFrame(columns, index=ids)


def make_two_lists() -> dict[str, pd.DataFrame]:
    """Members and donors, under other headings, and a third of the people who are both."""
    members, donors, matches = make_records(1000, random_state=0)
    headings = {"name": "Donor", "address": "Street", "town": "City", "born": "Birthday"}
    return {
        "members": members.reset_index(),
        "donors": donors.rename(columns=headings).reset_index(),
        "matches": pd.DataFrame(matches[::3], columns=["member", "donor"]),
    }


def make_friendships(customers: pd.DataFrame) -> pd.DataFrame:
    """Links alone: within clubs that no column shows, and among those of one hobby and age."""
    rng = np.random.default_rng(1)
    club, age, hobby = rng.integers(40, size=len(customers)), customers["age"], customers["hobby"]
    alike = (_squared_gaps(age) < 0.03) & (_squared_gaps(hobby) == 0)
    chances = 0.55 * (club[:, None] == club) + 0.3 * alike
    first, second = np.nonzero(np.triu(rng.random(chances.shape) < chances, 1))
    return pd.DataFrame({"first": customers.index[first], "second": customers.index[second]})


def write_examples(folder: Path) -> None:
    """Write all the tables into `folder`."""
    rng = np.random.default_rng(0)
    everyone = make_customers(rng, N_CUSTOMERS + N_NEW)
    customers = everyone.iloc[:N_CUSTOMERS]
    linked = planted_links(customers)
    tables = {
        "customers": customers.reset_index(),
        "new_customers": everyone.iloc[N_CUSTOMERS:].reset_index(),
        "pairs": make_pairs(rng, customers.index, linked),
        "triplets": make_triplets(rng, customers.index, linked),
        "products": make_products(rng).reset_index(),
        "friendships": make_friendships(customers),
    } | make_two_lists()
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
