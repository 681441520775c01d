"""Each item's best partners under a link model, without a pass over all pairs."""
