rule materials:
    """Our own test, not the paper's: people's judgements of which materials look alike."""
    input:
        tables("materials"),


rule hidden_links:
    """Our own test, not the paper's: finding the links that were hidden in real networks."""
    input:
        tables("hidden_links"),


rule matching:
    """Our own test, not the paper's: matching the records of two tables."""
    input:
        tables("matching"),


rule links:
    """Our own test, not the paper's: the links among unseen items of real networks."""
    input:
        tables("links"),
        figures("links"),
        [tables(name) for name in ("hidden_links", "matching") if name in config["targets"]],
        # No package index has the real judgements, so the default configuration leaves them out.
        rules.materials.input if "materials" in config["targets"] else [],
