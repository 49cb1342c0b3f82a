"""One progress bar at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_bar_open = ContextVar("is_bar_open", default=False)


@contextmanager
def progress(label: str, total: int | None, verbose: bool) -> Iterator[Callable]:
    """Yield a function that advances a progress bar, shown if ``verbose``.

    Work inside another bar shows none: nested bars need the cursor codes of a
    terminal, which notebooks and logs print as they are.
    """
    if not verbose or _is_bar_open.get():
        yield lambda: None
        return
    from tqdm import tqdm

    _is_bar_open.set(True)
    try:
        with tqdm(desc=label, total=total) as bar:
            yield bar.update
    finally:
        _is_bar_open.set(False)
