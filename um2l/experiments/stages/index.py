"""Write the page that shows every table and figure."""

from pathlib import Path

from jinja2 import StrictUndefined, Template
from markupsafe import Markup

from um2l.experiments.records import Tree
from um2l.files.atomic import atomic_path


def run(template: Path, page: Path, content: Tree, shown: list[Path]) -> None:
    """The files to be `shown` lie below the page's folder."""
    tables = {file.relative_to(page.parent).as_posix(): file for file in shown}
    layout = Template(template.read_text("utf-8"), autoescape=True, undefined=StrictUndefined)
    text = layout.render(
        **content,
        fragment=lambda path: Markup(tables[path].read_text("utf-8")),
    )
    with atomic_path(page) as scratch:
        scratch.write_text(text, encoding="utf-8")
