"""The colours that the figures share with the report, which has no need of Matplotlib."""

# Okabe and Ito's colours, which stay distinct under colour blindness; the palest comes last.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
GREY = "#8A9099"


def color(index: int) -> str:
    """The colour of the series or reason with this 0-based index."""
    return PALETTE[index % len(PALETTE)]
