"""What the captions of both studies say about their data."""

from um2l.experiments.results import Results


def describe_sample(results: Results) -> str:
    rows = results.cases.get("max_rows")
    return f"At most {rows:,} rows a set." if rows else "Whole sets."
