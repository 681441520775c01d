rule circles:
    """Social linkage (TPAMI supplement, section 1): find one person's overlapping circles."""
    input:
        tables("circles"),
        figures("circles"),


rule named_reasons:
    """Our own test, not the paper's: whether the reason named for a link is its true subject."""
    input:
        tables("named_reasons"),


rule topics:
    """Section 4.3 of the NIPS supplement: the topics behind triplets of papers, as word clouds."""
    input:
        tables("topics"),
        figures("topics"),


rule weak_labels:
    """Figure 5 of the NIPS supplement: discover the labels that a picture was not given."""
    input:
        tables("weak_labels"),
        figures("weak_labels"),
