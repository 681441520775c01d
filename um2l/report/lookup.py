"""The items that the page can look up, as JSON of a limited size."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from um2l.evaluation.cards import Cards, cards_of
from um2l.evaluation.partners import Listing, Why, has_links, listings_of, typical_log_odds
from um2l.evaluation.summary import Summary

MOST_ITEMS, MOST_LISTINGS = 50_000, 5_000
#: Listings leave a share of the room to the cards of other items, which can then still be found.
_ROOM_FOR_LISTINGS = 0.85


@dataclass(frozen=True)
class Lookup:
    """`listings` are those of the first items of `order`, which is the order of being kept."""

    cards: Cards
    listings: dict[int, Listing]
    order: list[int]
    about: dict[str, Any]

    def packed(self, room: int) -> Packed:
        """As much as fits in `room` bytes."""
        packed = Packed(self.about)
        for item, listing in self.listings.items():
            named = [item, *listing.alike, *listing.suggested, *listing.known]
            if not packed.add(self.cards, named, listing, _ROOM_FOR_LISTINGS * room):
                break
        for item in self.order:
            if not packed.add(self.cards, [item], None, room):
                break
        return packed


def lookup_of(model: Any, summary: Summary, featured: list[int]) -> Lookup:
    """The `featured` items come first, and then the first rows of each table in turn."""
    table = model.table_
    ranks = np.empty(len(table), int)
    for rows in map(table.side, (0, 1)):
        ranks[rows] = np.arange(len(rows))
    first = np.argsort(ranks, kind="stable")[:MOST_ITEMS].tolist()
    order = list(dict.fromkeys(featured + first))[:MOST_ITEMS]
    listings = listings_of(model, np.array(order[:MOST_LISTINGS]))
    others = [
        at for each in listings.values() for at in (*each.alike, *each.suggested, *each.known)
    ]
    cards = cards_of(model, summary, np.unique(featured + order + others))
    about = {
        "headings": cards.headings,
        "caption": cards.caption,
        "reasons": [reason.sentence for reason in summary.reasons],
        "hasLinks": has_links(model),
        "start": typical_log_odds(model),
    }
    return Lookup(cards, listings, order, about)


@dataclass
class Packed:
    """What page.js reads. A phrase is stored once, and stands as its place among the `phrases`."""

    about: dict[str, Any]
    cards: dict[int, Any] = field(default_factory=dict)
    listings: dict[int, Any] = field(default_factory=dict)
    phrases: dict[str, int] = field(default_factory=dict)
    size: int = 0

    def add(self, cards: Cards, named: list[int], listing: Listing | None, room: float) -> bool:
        """The `named` items' cards and the first one's listing, if they all fit."""
        new_cards = {at: cards.by_position[at] for at in named if at not in self.cards}
        new_phrases: dict[str, int] = {}

        def phrase(text: str) -> int:
            if text in self.phrases:
                return self.phrases[text]
            return new_phrases.setdefault(text, len(self.phrases) + len(new_phrases))

        def row(other: int, why: Why) -> list[Any]:
            chance = None if why.probability is None else float(f"{why.probability:.4g}")
            words = map(phrase, (why.alike_in, why.apart_in, why.network))
            bars = [[phrase(label), size] for label, size in why.bars]
            return [other, why.reason, *words, chance, bars]

        new_listings = {}
        if listing:
            lists = listing.alike, listing.suggested, listing.known
            rows = ([row(*each) for each in listed.items()] for listed in lists)
            new_listings[named[0]] = [*rows, listing.n_known]
        new = new_cards, new_listings, list(new_phrases)
        size = self.size + sum(len(_as_json(each).encode()) - 1 for each in new if each)
        if size > room:
            return False
        self.cards |= new_cards
        self.listings |= new_listings
        self.phrases |= new_phrases
        self.size = size
        return True

    def as_json(self) -> str:
        held = {"cards": self.cards, "listings": self.listings, "phrases": list(self.phrases)}
        return _as_json(self.about | held)


def _as_json(value: Any) -> str:
    """With no "<", it can neither close its script element nor open a comment."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.replace("<", "\\u003c")
