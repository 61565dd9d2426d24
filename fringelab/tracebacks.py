"""Tracebacks for lines that Python is not running: in compiled code, or in another process."""

import ast
import inspect
import sys
from contextlib import suppress
from types import CodeType, TracebackType


def traceback_at(
    file: str, line: int, name: str, inner: TracebackType | None = None
) -> TracebackType:
    """A traceback that shows a line of the function `name`, and then the `inner` one."""

    def starting_at(first: int) -> CodeType:
        call = ast.parse("\n" * (line - first) + "frame()", mode="eval")
        for node in ast.walk(call):
            if isinstance(node, ast.expr):  # with no columns, Python underlines nothing
                node.col_offset = node.end_col_offset = -1
        code = compile(call, file, "eval")
        return code.replace(co_name=name, co_qualname=name, co_firstlineno=first)

    code = starting_at(line)
    with suppress(OSError):  # IPython counts the lines of a cell's function from its `def`
        code = starting_at(inspect.findsource(code)[1] + 1)
    frame = eval(code, {"frame": sys._getframe})
    return TracebackType(inner, frame, frame.f_lasti, line)
