"""Documents with planted topics."""

from itertools import product
from string import ascii_lowercase
from typing import Any

import numpy as np

_THEMES = ("oil", "ship", "bank", "corn", "law", "star")
_WORDS_OF_A_THEME, _THEME_WORDS_USED, _FILLERS_USED = 12, 4, 25


def make_themed_texts(n_texts: int = 300, *, random_state: Any = None) -> dict[str, Any]:
    """`texts` and classes `y`. A text has a few words of its class among many common fillers.

    A word is its class's name, or "any" for a filler, and two more letters.
    """
    rng = np.random.default_rng(random_state)
    endings = np.array(["".join(pair) for pair in product(ascii_lowercase, repeat=2)])
    y = np.arange(n_texts) % len(_THEMES)
    texts = []
    for theme in y:
        own = _THEMES[theme] + rng.choice(endings[:_WORDS_OF_A_THEME], _THEME_WORDS_USED)
        texts.append(" ".join([*own, *("any" + rng.choice(endings, _FILLERS_USED))]))
    return {"texts": texts, "y": y, "classes": list(_THEMES)}
