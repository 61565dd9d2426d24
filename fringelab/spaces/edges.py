"""How a search loop reaches edges, at either speed.

Most loops write `for child, cost in successors(space, node)`. A depth-first loop has to put
a node aside half done, so it keeps the node's `all_edges`, and calls `take_edge` until they
are false.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from fringelab.jit import compiled_form, lowest_bit
from fringelab.spaces.grid import GridArrays
from fringelab.spaces.weights import Cost


def successors(space: Any, node: int) -> Iterable[tuple[int, Cost]]:
    return space.successors(node)


def all_edges(space: Any, node: int) -> Any:
    return space.successors(node)[::-1]


def take_edge(space: Any, node: int, edges: Any) -> tuple[int, Cost, Any]:
    """The next child, its cost, and the edges that are left."""
    child, cost = edges.pop()
    return child, cost, edges


# Compiled, the edges that are left are one number: on a grid a bit for each direction, and on
# a graph a count.


@compiled_form(all_edges)
def _all_edges(space: Any, node: Any) -> Any:
    if space.instance_class is GridArrays:
        return lambda space, node: np.uint32(space.moves[node])
    return lambda space, node: np.uint32(space.offsets[node + 1] - space.offsets[node])


@compiled_form(take_edge)
def _take_edge(space: Any, node: Any, edges: Any) -> Any:
    def on_grid(space: Any, node: Any, edges: Any) -> Any:
        direction = lowest_bit(edges)
        child = np.uint32(node + space.offsets[direction])
        cost = space.steps[direction]
        if len(space.terrain):
            cost *= space.terrain[child]
        return child, cost, np.uint32(edges & (edges - 1))

    def on_graph(space: Any, node: Any, edges: Any) -> Any:
        edge = np.uint64(space.offsets[node + 1] - edges)
        return space.heads[edge], space.costs[edge], np.uint32(edges - 1)

    return on_grid if space.instance_class is GridArrays else on_graph


# The rest teaches numba to run a `for` loop on those two. Its generators would be far slower.


class _Successors(types.SimpleIteratorType):
    def __init__(self, space: Any) -> None:
        self.space = space
        cost = space.types[2].dtype  # GridArrays.steps or GraphArrays.costs
        super().__init__(f"successors({space})", types.Tuple([types.uint32, cost]))


@register_model(_Successors)
class _SuccessorsModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Successors) -> None:
        edges = types.EphemeralPointer(types.uint32)
        super().__init__(
            manager, kind, [("space", kind.space), ("node", types.uint32), ("edges", edges)]
        )


@type_callable(successors)
def _successors_type(context: Any) -> Any:
    return lambda space, node: _Successors(space)


@lower_builtin(successors, types.BaseNamedTuple, types.Integer)
def _start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.return_type
    iterator = context.make_helper(builder, kind)
    iterator.space = arguments[0]
    iterator.node = context.cast(builder, arguments[1], signature.args[1], types.uint32)
    edges = _call(context, builder, all_edges, kind.space, iterator.space, iterator.node)
    iterator.edges = cgutils.alloca_once_value(builder, edges)
    return iterator._getvalue()


@lower_builtin("iternext", _Successors)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    (kind,) = signature.args
    iterator = context.make_helper(builder, kind, arguments[0])
    edges = builder.load(iterator.edges)
    any_left = cgutils.is_not_null(builder, edges)
    result.set_valid(any_left)
    with builder.if_then(any_left):
        taken = _call(context, builder, take_edge, kind.space, iterator.space, iterator.node, edges)
        child, cost, rest = cgutils.unpack_tuple(builder, taken)
        builder.store(rest, iterator.edges)
        result.yield_(context.make_tuple(builder, kind.yield_type, (child, cost)))


def _call(context: Any, builder: Any, function: Any, space_type: Any, *arguments: Any) -> Any:
    """Emit a call whose arguments are a space and then 32-bit numbers."""
    kind = context.typing_context.resolve_value_type(function)
    kinds = (space_type, *[types.uint32] * (len(arguments) - 1))
    signature = kind.get_call_type(context.typing_context, kinds, {})
    return context.get_function(kind, signature)(builder, arguments)
