rule patterns:
    """Table 1 of the TPAMI supplement: find the features behind each reason for a link."""
    input:
        tables("patterns"),
        figures("patterns"),
