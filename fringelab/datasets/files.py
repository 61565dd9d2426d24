"""What readers and writers share: the formats, opening a file, and the error for a bad one."""

from __future__ import annotations

import gzip
import hashlib
import io
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

PathLike: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 2**30

# The checkout keeps data/ beside the package. A wheel carries what it needs of it inside.
_PACKAGE = Path(__file__).parents[1]
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"

TABLE_SUFFIXES = (".csv", ".tsv")  # edge lists with a header
PLAIN_SUFFIXES = (".txt", ".edges", ".edgelist")  # edge lists that need none
GRAPH_SUFFIXES = (".graphml", ".gr", ".mtx", *TABLE_SUFFIXES, *PLAIN_SUFFIXES)
FORMATS = (
    "a map is rows of letters in a .map file, or a picture such as .png or .pgm, and a graph is "
    f"a {', '.join(GRAPH_SUFFIXES[:-1])} or {GRAPH_SUFFIXES[-1]} file, or KONECT's out.NAME; "
    "text files may add .gz"
)


class FileFormatError(ValueError):
    """A file that is broken, or that could mean two things.

    The readers raise it, with a message of one line. It is a kind of `ValueError`.

    Parameters
    ----------
    path : str or Path
        The file.
    line : int or None
        The line at fault, counted from 1, if there is one.
    cause : str
        What is wrong, and how to mend it.

    Examples
    --------
    >>> print(FileFormatError("town.map", 6, "the row is too short"))
    town.map, line 6: the row is too short
    """

    def __init__(self, path: PathLike, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)

    def __str__(self) -> str:
        path, line, cause = self.args
        where = f"{path}, line {line}" if line else path
        return f"{where}: {' '.join(cause.split())}"


def as_path(path: PathLike) -> Path:
    """With a leading `~` expanded, unless it names no user, as in Excel's `~$roads.csv`."""
    return Path(os.path.expanduser(path))


def unzipped(path: Path) -> Path:
    """The name without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def suffix(path: Path) -> str:
    return unzipped(path).suffix.lower()


def is_graph(path: Path) -> bool:
    return suffix(path) in GRAPH_SUFFIXES or is_konect(path)


def is_konect(path: Path) -> bool:
    """KONECT puts a graph's name where a suffix would be, and its kind in the first line."""
    if not path.name.startswith("out."):
        return False
    with opened(path) as file:
        return re.search(rb"%\s*(a?sym|bip)\b", file.read(20)) is not None


def wrong_format(path: Path, wanted: str) -> FileFormatError:
    path.stat()  # a missing file is reported as that
    return FileFormatError(path, None, f"this is not the name of a {wanted}: {FORMATS}")


def files_among(paths: Iterator[Path], ending: str) -> list[Path]:
    """Those of one format, without the `._name` companions that macOS puts in archives."""
    return sorted(
        path
        for path in paths
        if suffix(path) == ending and not path.name.startswith("._") and not path.is_dir()
    )


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if its name ends in `.gz`."""
    packed = path != unzipped(path)
    try:
        with gzip.open(path) if packed else open(path, "rb") as file:
            if packed:
                size = file.seek(MAX_FILE_BYTES + 1)
                file.seek(0)
            else:
                size = path.stat().st_size
            if size > MAX_FILE_BYTES:
                raise FileFormatError(path, None, "the text is over the limit of 1 GiB")
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileFormatError(path, None, f"this is not a whole gzip file: {error}") from None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def text_lines(path: Path) -> Iterator[str]:
    try:
        with opened(path) as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
            yield from text
    except UnicodeDecodeError:
        raise FileFormatError(path, None, "this is not UTF-8 text; save it as UTF-8") from None


def numbered_lines(path: Path, stripped: str | None = None) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number, and without white space or `stripped`."""
    for number, line in enumerate(text_lines(path), 1):
        if line := line.strip(stripped):
            yield number, line


def check_total(path: Path, line: int, found: int, declared: int, things: str) -> None:
    """`line` is the last that was read."""
    if found != declared:
        amount = "many" if found > declared else "few"
        raise FileFormatError(path, line, f"too {amount} {things}: the header says {declared}")


def shown(text: str) -> str:
    """Text from a file, cut to fit a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")
