"""Writing a file so that a failure leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only once it is complete."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write to {path}: it is not an ordinary file.")
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write to {path}: its folder does not exist.")
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)  # The user has never heard of the draft.
        raise
    finally:
        draft.unlink(missing_ok=True)
