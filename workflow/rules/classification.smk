rule classification:
    """Figure 2 of the NIPS supplement: our error beside that of every comparison method."""
    input:
        tables("classification"),
        figures("classification"),


rule metric_count:
    """Figure 3 of the NIPS supplement: the error against the number of metrics."""
    input:
        tables("metric_count"),
        figures("metric_count"),
