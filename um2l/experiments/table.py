"""A table of means and deviations, and its CSV, Markdown, LaTeX and HTML forms."""

import html
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from tabulate import LATEX_ESCAPE_RULES, tabulate

from um2l.files.tables import write_csv

_LATEX_ESCAPES = str.maketrans({**LATEX_ESCAPE_RULES, "|": r"\textbar{}", "[": "{[}", "*": "{*}"})


@dataclass(frozen=True)
class Table:
    """The index gives the leading columns. The `best` mean of each row is set in bold."""

    caption: str
    means: pd.DataFrame
    deviations: pd.DataFrame
    best: Literal["min", "max"] | None = None
    digits: int = 3

    def to_csv(self) -> str:
        """The means, then their deviations, to six figures."""
        cells = pd.concat([self.means, self.deviations.add_suffix(" (sd)")], axis=1)
        text = io.StringIO()
        write_csv(cells.reset_index(), text)
        return text.getvalue()

    def to_markdown(self) -> str:
        body = self._body("pipe", markdown_text, " ± ", "**{}**")
        return f"{markdown_text(self.caption)}\n\n{body}\n"

    def to_html(self) -> str:
        """A fragment in ASCII, so that it reads well both alone and inside a page."""
        body = self._body("unsafehtml", html.escape, " ± ", "<b>{}</b>")
        text = f'<p>{html.escape(self.caption)}</p>\n<div class="wide">{body}</div>\n'
        return text.encode("ascii", "xmlcharrefreplace").decode()

    def to_latex(self) -> str:
        """A float no wider than the text. It needs the package adjustbox."""
        body = self._body("latex_raw", _latex_text, r" $\pm$ ", r"\textbf{{{}}}")
        caption = rf"\caption{{{_latex_text(self.caption)}}}"
        box = [r"\begin{adjustbox}{max width=\linewidth}", body, r"\end{adjustbox}"]
        return "\n".join([r"\begin{table}", r"\centering", caption, *box, r"\end{table}", ""])

    def _body(self, style: str, escape: Callable[[str], str], plus_minus: str, bold: str) -> str:
        names = self.means.index.to_frame().astype(str).map(escape).to_numpy().tolist()
        means = self.means.round(self.digits)  # cells that look equal are both bold
        rows = []
        for position, row in enumerate(names):
            contested = means.iloc[position].count() > 1
            best = means.iloc[position].agg(self.best) if self.best and contested else None
            cells = zip(means.iloc[position], self.deviations.iloc[position], strict=True)
            for mean, deviation in cells:
                shown = [f"{x:.{self.digits}f}" for x in (mean, deviation) if pd.notna(x)]
                text = plus_minus.join(shown) if pd.notna(mean) else "N/A"
                row.append(bold.format(text) if mean == best else text)
            rows.append(row)
        headers = [escape(str(name)) for name in [*means.index.names, *means.columns]]
        return tabulate(rows, headers, tablefmt=style, disable_numparse=True)


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", " ".join(text.split()))


def _latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_ESCAPES)
