"""Write the page that holds a run against the supplements."""

from pathlib import Path

from um2l.experiments.records import Tree, read_record
from um2l.experiments.replication.page import Section, write_page
from um2l.experiments.results import Results
from um2l.files.atomic import atomic_path


def run(
    scores: list[Path],
    runs: list[Path],
    page: Path,
    experiments: Tree,
    published: list[Path] | None = None,
) -> None:
    published_of = {file.stem: file for file in published or []}
    sections = {}
    for file, (name, experiment) in zip(scores, experiments.items(), strict=True):
        results = Results.read(file, published_of.get(name), experiment["layout"])
        tables = [results.table(**wanted) for wanted in experiment["tables"]]
        sections[name] = Section(experiment["regenerates"], results, tables)
    # From the runs, which may have been made on other machines than this one.
    machines = sorted({_describe(read_record(file)["provenance"]) for file in runs})
    with atomic_path(page) as scratch:
        scratch.write_text(write_page(sections, machines), encoding="utf-8")


def _describe(provenance: Tree) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in provenance["versions"].items())
    return f"{provenance['machine']} ({versions})"
