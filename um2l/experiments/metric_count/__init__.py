"""Error against the number of metrics, by the protocol of the classification study."""
