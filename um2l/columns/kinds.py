"""The kinds of column. Each in turn is offered those that the ones before it have declined."""

from um2l.columns.base import Column
from um2l.columns.category import CategoryColumn
from um2l.columns.clock import ClockColumn
from um2l.columns.date import DateColumn
from um2l.columns.dummies import DummiesColumn
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.number import NumberColumn
from um2l.columns.place import PlaceColumn
from um2l.columns.tags import TagsColumn
from um2l.columns.text import TextColumn
from um2l.columns.vector import VectorColumn

KINDS: list[type[Column]] = [
    LeftOutColumn,
    PlaceColumn,
    DummiesColumn,
    NumberColumn,
    DateColumn,
    ClockColumn,
    VectorColumn,
    TagsColumn,
    TextColumn,
    CategoryColumn,
]
