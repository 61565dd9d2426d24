"""What the readers share."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 2**30

# The checkout keeps data/ beside the package. A wheel carries what it needs of it inside.
_PACKAGE = Path(__file__).parents[1]
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


class FileFormatError(ValueError):
    """A file that is broken, or that could mean two things."""

    def __init__(self, path: PathLike, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)

    def __str__(self) -> str:
        path, line, cause = self.args
        return f"{path}{f', line {line}' if line else ''}: {' '.join(cause.split())}"


def check_file_size(path: PathLike) -> None:
    if (size := os.stat(path).st_size) > MAX_FILE_BYTES:
        raise FileFormatError(path, None, f"{size:,} bytes is over the limit of 1 GiB")


def numbered_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    check_file_size(path)
    try:
        with open(path, encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line := line.strip():
                    yield number, line
    except UnicodeDecodeError:
        raise FileFormatError(path, None, "this is not UTF-8 text; save it as UTF-8") from None


def shown(text: str) -> str:
    """Text from a file, cut to fit a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")
