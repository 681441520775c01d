"""Model files of earlier formats, as trees of the current one."""

from typing import Any

import numpy as np

from um2l.columns.number import blocks_of

Tree = dict[str, Any]


def from_format_1(tree: Tree) -> Tree:
    """Format 1 held the encoded matrix, with an indicator for each category, and its encoder."""
    items = tree.get("items", {})
    encoded = items.get("encoded", np.empty((0, tree["space"]["n_encoded"])))
    rows, labels = items.get("constraints"), items.get("labels")
    judgements = {"rows": rows, "links": labels, "weights": items.get("weights")}
    matrix = {"matrix": encoded, "bounds": [{}], "notes": []}
    return tree | {
        "table": _table(tree["encoder"][0], encoded) if tree["encoder"] else matrix,
        "ids": items.get("ids"),
        "likelihood": None,
        "metrics": tree | {"similarity": "ads"},  # every similarity answered by its nearest metric
        "progress": tree.get("progress"),
        "judgements": None if rows is None else judgements,
        "labels": labels if rows is None else None,
        "voters": items.get("voters"),
    }


def _table(encoder: Tree, encoded: np.ndarray) -> Tree:
    columns, numbers, notations, start = [], {}, {}, 0

    def add(kind: str, cells: np.ndarray, **state: Any) -> None:
        columns.append({"kind": kind, "cells": cells, "state": [state], "others": []})

    for old in encoder["columns"]:
        name, kind, known = old["name"], old["kind"], old["categories"]
        width = len(known) if kind == "category" else int(kind is not None)
        block, start = encoded[:, start : start + width], start + width
        if kind == "number":
            numbers[name], notations[name] = block, (old.get("decimal"), old.get("unit", ""))
        elif kind == "category":
            codes = np.where(np.isnan(block[:, 0]), -1, block.argmax(axis=1))
            add(kind, codes, names=[name], known=known)
        else:
            add(kind or "left out", block[:, 0].copy() if kind else block, names=[name])
    for names in blocks_of(list(numbers)):
        cells = np.hstack([numbers[name] for name in names])
        add("number", cells, names=names, notations={name: notations[name] for name in names})
    names = [old["name"] for old in encoder["columns"]]
    numbered = dict(enumerate(columns))
    return {"names": names, "notes": encoder["notes"], "missing": [], "columns": numbered}
