"""Saying why a user's code runs interpreted, and at which of its lines."""

import linecache
import re
import threading
import traceback
import warnings
from types import CodeType, TracebackType

from fringelab.errors import is_users
from fringelab.tracebacks import traceback_at

# As an error leaves a user's compiled function, it sets the attribute "name file" to its line.
lines_of_error = threading.local()
_warned: set[tuple[str, int, str, str]] = set()


class OutOfRoomError(Exception):
    """A compiled search has filled a buffer. The engine enlarges it, and runs the search again."""


class NotCompilable(Exception):
    """Compiled, this code would not be sure to do what Python does."""

    def __init__(self, cause: str, file: str, line: int) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        source = linecache.getline(self.file, self.line).strip()
        return f"{self.cause}\n  line {self.line}: {source}"


def not_compilable(error: Exception, code: CodeType) -> NotCompilable:
    """Any failure to compile `code`, in a few words, at numba's line if that is in its file."""
    if isinstance(error, NotCompilable):
        return NotCompilable(*error.args)
    place = getattr(error, "loc", None)
    is_placed = place is not None and place.filename == code.co_filename and place.line
    line = place.line if place is not None and is_placed else code.co_firstlineno
    if clash := re.search(r"Cannot unify .* for '(\w+)[.']", str(error)):
        cause = f"`{clash[1]}` holds values of different types"
    else:
        cause = "the compiler cannot give each value here a single type"
    return NotCompilable(cause, code.co_filename, line)


def compiled_traceback(error: BaseException) -> TracebackType | None:
    """The user's lines through which an error has left compiled code, and then any in Python."""
    outer = error.__traceback__ and error.__traceback__.tb_next
    for place, line in vars(lines_of_error).items():  # the innermost is first
        name, file = place.split(" ", 1)
        outer = traceback_at(file, line, name, outer)
    vars(lines_of_error).clear()
    return outer or error.__traceback__


def warn_interpreted(error: Exception) -> None:
    """Warn, once for each line and cause, that a user's code runs as plain Python.

    `error` is a `NotCompilable`, or whatever compiled code raised where Python does not.
    """
    if isinstance(error, NotCompilable):
        cause, file, line = error.cause, error.file, error.line
    else:
        cause = str(error) or type(error).__name__
        file, line = _last_line_of_user(error)
    key = file, line, linecache.getline(file, line), cause
    if key not in _warned:
        message = f"line {line} runs as plain Python, so the search is slower: {cause}"
        warnings.warn_explicit(message, UserWarning, file, line)
        _warned.add(key)


def _last_line_of_user(error: Exception) -> tuple[str, int]:
    """The deepest line of the user's that the error passed, or else the one that is running."""
    frames = traceback.extract_stack() + traceback.extract_tb(error.__traceback__)
    users = [frame for frame in frames if is_users(frame.filename)]
    last = (users or frames)[-1]
    return last.filename, last.lineno or 0
