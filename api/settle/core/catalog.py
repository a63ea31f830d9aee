"""Every kind of record and of action, found by importing core, so that none can be left off a list."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

import msgspec

import settle.core
from settle.core.decisions import Action
from settle.core.record import Record

T = TypeVar("T")


def modules_of(package: ModuleType) -> list[ModuleType]:
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(module.name) for module in found]


def subclasses(base: type[T], package: ModuleType) -> Iterator[type[T]]:
    for module in modules_of(package):
        for value in vars(module).values():
            if isinstance(value, type) and value.__module__ == module.__name__ and base in value.__mro__[1:]:
                yield value


@cache
def records() -> dict[str, type[Record]]:
    """By table."""
    return {kind.table: kind for kind in subclasses(Record, settle.core) if hasattr(kind, "table")}


@cache
def actions() -> dict[str, type[Action]]:
    """By name."""
    return {kind.name: kind for kind in subclasses(Action, settle.core) if hasattr(kind, "name")}


def record_kind(record_id: str) -> type[Record] | None:
    prefix = record_id.partition("_")[0]
    return next((kind for kind in records().values() if kind.prefix == prefix), None)


def load_action(name: str, params: dict[str, Any]) -> Action:
    return msgspec.convert(params, actions()[name])
