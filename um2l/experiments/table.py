"""A table of means and deviations, and its CSV, Markdown, LaTeX and HTML forms."""

import html
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from tabulate import LATEX_ESCAPE_RULES, tabulate

from um2l.files.answers import write_csv

_LATEX_ESCAPES = str.maketrans({**LATEX_ESCAPE_RULES, "|": r"\textbar{}", "[": "{[}", "*": "{*}"})
_LATEX_COLUMN = r">{{\raggedright\arraybackslash}}p{{\dimexpr{:.3f}\linewidth-2\tabcolsep}}"
_MOST_LATEX_COLUMNS = 4


@dataclass(frozen=True)
class Table:
    """The index gives the leading columns. The `best` mean of each row is set in bold."""

    caption: str
    means: pd.DataFrame
    deviations: pd.DataFrame
    best: Literal["min", "max"] | None = None
    digits: int = 3
    title: str = ""
    #: The columns or rows that hold the paper's own method, by name.
    papers: tuple[str, ...] = ()

    @property
    def legend(self) -> str:
        """How to read the table, where its caption does not say."""
        rows = self.means.index.to_frame()
        is_published, lacks = (rows == "published").any(axis=1), self.means.isna().any(axis=1)
        parts = []
        if self.best:
            direction = f"{'Lower' if self.best == 'min' else 'Higher'} is better."
            parts += [direction] * (direction not in self.caption)
            parts.append("Bold marks the best mean of a row, which may lead by chance.")
        if (lacks & ~is_published).any() and "N/A:" not in self.caption:
            parts.append("N/A: the method gave no such score, on one seed or more.")
        if is_published.any():
            parts.append("Published rows are the paper's figures; N/A there: it gives none.")
        shown = {*self.means.columns, *rows.to_numpy().ravel()}
        if papers := [name for name in self.papers if name in shown]:
            parts.append(f"The paper's own method: {'; '.join(papers)}.")
        return " ".join(parts)

    def to_csv(self) -> str:
        """The means, then their deviations, to six figures."""
        cells = pd.concat([self.means, self.deviations.add_suffix(" (sd)")], axis=1)
        text = io.StringIO()
        write_csv(cells.reset_index(), text)
        return text.getvalue()

    def to_markdown(self) -> str:
        rows = self._cells(markdown_text, " ± ", "**{}**")
        title = self.title and f"**{markdown_text(self.title)}.** "
        parts = [
            title + markdown_text(self.caption),
            _grid(rows, "pipe"),
            markdown_text(self.legend),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_html(self) -> str:
        """A fragment in ASCII, so that it reads well both alone and inside a page."""
        n_labels = self.means.index.nlevels
        rows = self._cells(html.escape, " ± ", "<b>{}</b>")
        # One cell for all of a row's labels, which can then stay in view.
        rows = [[_labels(row[:n_labels]), *row[n_labels:]] for row in rows]
        text = (
            f"<h3>{html.escape(self.title)}</h3>\n<p>{html.escape(self.caption)}</p>\n"
            f'<div class="wide">{_grid(rows, "unsafehtml")}</div>\n'
            f'<p class="legend">{html.escape(self.legend)}</p>\n'
        )
        return text.encode("ascii", "xmlcharrefreplace").decode()

    def to_latex(self) -> str:
        """Floats as wide as the text. A wide table goes on in another, and is never shrunk."""
        rows = self._cells(_latex_text, r" $\pm$~", r"\textbf{{{}}}")
        n_labels, n_values = self.means.index.nlevels, self.means.shape[1]
        title = self.title and f"{self.title}. "
        caption = _latex_text(f"{title}{self.caption} {self.legend}")
        lines = [r"% Needs \usepackage{array}"]
        for block in np.array_split(np.arange(n_values), -(-n_values // _MOST_LATEX_COLUMNS)):
            shares = [0.22, *[0.13] * (n_labels - 1)]
            shares += [(0.99 - sum(shares)) / len(block)] * len(block)
            columns = "".join(_LATEX_COLUMN.format(share) for share in shares)
            head, *body = (
                " & ".join([*row[:n_labels], *(row[n_labels + at] for at in block)]) + r" \\"
                for row in rows
            )
            lines += [r"\begin{table}", rf"\caption{{{caption}}}"]
            lines += [r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{2pt}"]
            lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body]
            lines += [r"\hline", r"\end{tabular}", r"\end{table}"]
            caption = _latex_text(f"{title}Continued.")
        return "\n".join(lines) + "\n"

    def _cells(self, escape: Callable[[str], str], plus_minus: str, bold: str) -> list[list[str]]:
        """The header, then the rows."""
        names = self.means.index.to_frame().astype(str).map(escape).to_numpy().tolist()
        means = self.means.round(self.digits)  # cells that look equal are both bold
        rows = [[escape(str(name)) for name in [*means.index.names, *means.columns]]]
        for position, row in enumerate(names):
            contested = means.iloc[position].count() > 1
            best = means.iloc[position].agg(self.best) if self.best and contested else None
            cells = zip(means.iloc[position], self.deviations.iloc[position], strict=True)
            for mean, deviation in cells:
                shown = [f"{x:.{self.digits}f}" for x in (mean, deviation) if pd.notna(x)]
                text = plus_minus.join(shown) if pd.notna(mean) else "N/A"
                row.append(bold.format(text) if mean == best else text)
            rows.append(row)
        return rows


def _grid(rows: list[list[str]], style: str) -> str:
    return tabulate(rows, "firstrow", tablefmt=style, disable_numparse=True)


def _labels(labels: list[str]) -> str:
    return " ".join(f"<span>{label}</span>" for label in labels)


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~#]", r"\\\g<0>", " ".join(text.split()))


def _latex_text(text: str) -> str:
    return re.sub(r'"(.*?)"', r"``\1''", " ".join(text.split()).translate(_LATEX_ESCAPES))
