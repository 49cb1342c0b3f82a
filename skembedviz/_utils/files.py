"""Writing a file whole, or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike) -> Iterator[Path]:
    """Yield a draft that becomes ``path``, which keeps its permissions, on success."""
    target = Path(path).resolve()
    if target.is_dir():
        raise IsADirectoryError(
            errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path)
        )
    draft = target.with_name(f".{uuid.uuid4().hex}{Path(path).suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:  # which would name the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
