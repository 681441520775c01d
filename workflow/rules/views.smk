rule views:
    """Table 3 and Figure 1 of the TPAMI supplement: tell colour from shape, given triplets."""
    input:
        tables("views"),
        figures("views"),
