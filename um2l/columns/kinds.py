"""The kinds of column. Each in turn is offered those that the ones before it have declined."""

from um2l.columns.base import Column
from um2l.columns.category import CategoryColumn
from um2l.columns.date import DateColumn
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.number import NumberColumn

KINDS: list[type[Column]] = [LeftOutColumn, NumberColumn, DateColumn, CategoryColumn]
