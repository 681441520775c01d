"""Write one table of an experiment as CSV, Markdown, LaTeX and HTML."""

from pathlib import Path

from um2l.experiments.records import Tree
from um2l.experiments.results import Results
from um2l.files.atomic import atomic_path


def run(
    scores: Path,
    csv: Path,
    markdown: Path,
    latex: Path,
    html: Path,
    wanted: Tree,
    layout: Tree,
    published: Path | None = None,
) -> None:
    table = Results.read(scores, published, layout).table(**wanted)
    texts = {
        csv: table.to_csv(),
        markdown: table.to_markdown(),
        latex: table.to_latex(),
        html: table.to_html(),
    }
    for path, text in texts.items():
        with atomic_path(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
