"""Queries whose SQL is written once. For a wide join, Django takes far longer at it than the database."""

from copy import copy
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


class Prepared(Generic[M]):
    """Calling it runs the query anew, with the given numbers or strings in place of those in its filters.

    Django sorts the arguments of one `filter`, so use one `filter` for each value.
    """

    def __init__(self, example: QuerySet[M]) -> None:
        self.example = example

    @cached_property
    def _compiler(self) -> Any:
        compiler: Any = self.example.all().query.get_compiler(DEFAULT_DB_ALIAS)
        compiler.sql = compiler.as_sql()[0]
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        compiler.get_converters = lambda _: converters
        return compiler

    def __call__(self, *values: int | str) -> list[M]:
        compiler, sql = copy(self._compiler), self._compiler.sql
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        compiler.as_sql = lambda: (sql, values)
        queryset: Any = self.example.all()
        queryset.query.get_compiler = lambda using: compiler
        return list(queryset)

    def get(self, *values: int | str) -> M:
        for found in self(*values):
            return found
        raise self.example.model.DoesNotExist  # type: ignore[attr-defined]
