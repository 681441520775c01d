rule materials:
    """Our own test, not the paper's: people's judgements of which materials look alike."""
    input:
        tables("materials"),


rule links:
    """Our own test, not the paper's: the links among unseen items of real networks."""
    input:
        tables("links"),
        figures("links"),
        # No package index has the real judgements, so the default configuration leaves them out.
        rules.materials.input if "materials" in config["targets"] else [],
