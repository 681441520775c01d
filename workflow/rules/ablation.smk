rule ablation:
    """Table 2 of the TPAMI supplement: the error of each variant on the UCI sets."""
    input:
        tables("ablation"),
