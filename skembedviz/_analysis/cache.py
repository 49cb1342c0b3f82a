"""Keeping what has been computed from a value that cannot change."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache(dict[tuple[Hashable, ...], Any]):
    """Cache by their name, followed by the arguments that they depend on."""

    def once(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """Return the result under ``key``, which is computed the first time."""
        if key not in self:
            self[key] = compute()
        return self[key]


class ByIdentity:
    """A key for an object that need not have a hash, such as a user's function."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0  # not its id, which changes when a cache is pickled

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value
