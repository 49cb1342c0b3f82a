"""Keeping what has been computed from a value that cannot change."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Results(dict[tuple[Hashable, ...], Any]):
    """Results by their name, followed by the arguments that they depend on."""

    def once(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """Return the result under ``key``, which is computed the first time."""
        if key not in self:
            self[key] = compute()
        return self[key]
