"""The first judgements of a stream, which are kept until there are enough for a lasting fit."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from um2l.columns.table import TypedTable
from um2l.model.judgements import Judgements


@dataclass(frozen=True)
class Opening:
    """`judgements` are positions in the model's own table and, past its end, in `brought`: the
    rows that batches came with. The last fit saw `n_fitted` of them.
    """

    judgements: Judgements
    n_fitted: int
    brought: TypedTable | None = None

    def extended(self, own: TypedTable, table: TypedTable, batch: Judgements) -> Self:
        """`batch` has positions in `table`."""
        kept, brought, rows = self.judgements, self.brought, batch.rows
        if table is not own:
            named, rows = table.named_by(rows)
            rows = rows + len(own) + (0 if brought is None else len(brought))
            # `named` may be a view of the caller's buffer, which the next batch would overwrite.
            named = replace(named.take(np.arange(len(named))), ids=None)
            brought = named if brought is None else brought.joined(named)
        judgements = Judgements(
            np.vstack([kept.rows, rows]),
            None if kept.links is None else np.append(kept.links, np.asarray(batch.links)),
            np.append(kept.weights, batch.weights),
        )
        return replace(self, judgements=judgements, brought=brought)

    def gathered(self, own: TypedTable) -> tuple[TypedTable, Judgements]:
        """The rows that are named, and the judgements as positions among them."""
        used, local = self.judgements.renumbered()
        rows = own.take(used[used < len(own)])
        return rows if self.brought is None else rows.joined(self.brought), local

    def to_tree(self) -> dict[str, Any]:
        given = self.judgements
        return {
            "judgements": {"rows": given.rows, "links": given.links, "weights": given.weights},
            "n_fitted": self.n_fitted,
            "brought": None if self.brought is None else self.brought.to_tree(),
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        brought = TypedTable.from_tree(tree["brought"], None) if tree["brought"] else None
        return cls(Judgements(**tree["judgements"]), tree["n_fitted"], brought)
