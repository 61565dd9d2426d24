"""`for child in relax(search, node)`, at either speed.

Most edges lead to a node that has been reached as cheaply already. Passing over those is the
bulk of a search's work, so it happens here, as close to the edges as each speed can get.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from fringelab.jit import both_speeds
from fringelab.search.state import Search, improve
from fringelab.spaces.edges import all_edges, take_edge


def relax(search: Search, node: int) -> Iterable[int]:
    """Each child that `node` reaches more cheaply than the cache knew, with its g and parent set.

    The caller puts it on the frontier. Every successor looked at on the way counts as generated.
    """
    return search.space.shortcut(node) if search.space.shortcut else _one_by_one(search, node)


def _one_by_one(search: Search, node: int) -> Iterator[int]:
    view, count, here = search.space, search.count, search.cache[node].g
    for label, cost in view.source.successors(view.labels[node]):
        count.generated += 1
        child, g = view.entries.get(label) or view.add(label), here + cost
        if (child.stamp != search.stamp or g < child.g) and improve(search, child.number, node, g):
            yield child.number


@both_speeds
def _next_improved(search: Search, node: int, edges: Any) -> tuple[bool, int, Any]:
    """One step of the same, compiled: is there another child, which, and the edges left."""
    cache, here, looked = search.cache, search.cache[node].g, 0
    while edges:
        child, cost, edges = take_edge(search.space, node, edges)
        looked += 1
        if cache[child].stamp != search.stamp or here + cost < cache[child].g:
            search.count.generated += looked
            looked = 0
            if improve(search, child, node, here + cost):
                return True, child, edges
    search.count.generated += looked
    return False, node, edges


# The rest makes that step an iterator for numba, whose own generators are far slower.


class _Children(types.SimpleIteratorType):
    def __init__(self, search: Any) -> None:
        self.search = search
        super().__init__(f"children({search})", types.uint32)


@register_model(_Children)
class _ChildrenModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Children) -> None:
        edges = types.EphemeralPointer(types.uint32)
        members = [("search", kind.search), ("node", types.uint32), ("edges", edges)]
        super().__init__(manager, kind, members)


@type_callable(relax)
def _type(context: Any) -> Any:
    return lambda search, node: _Children(search)


@lower_builtin(relax, types.BaseNamedTuple, types.Integer)
def _start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.return_type
    iterator = context.make_helper(builder, kind)
    iterator.search = arguments[0]
    iterator.node = context.cast(builder, arguments[1], signature.args[1], types.uint32)
    space = builder.extract_value(iterator.search, Search._fields.index("space"))
    edges = _call(context, builder, all_edges, kind.search[0], space, iterator.node)
    iterator.edges = cgutils.alloca_once_value(builder, edges)
    return iterator._getvalue()


@lower_builtin("iternext", _Children)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    (kind,) = signature.args
    iterator = context.make_helper(builder, kind, arguments[0])
    state = iterator.search, iterator.node, builder.load(iterator.edges)
    step = _call(context, builder, _next_improved, kind.search, *state)
    found, child, edges = cgutils.unpack_tuple(builder, step)
    builder.store(edges, iterator.edges)
    result.set_valid(found)
    result.yield_(child)


def _call(context: Any, builder: Any, function: Any, first_type: Any, *arguments: Any) -> Any:
    """Emit a call whose arguments, after the first, are 32-bit numbers."""
    kind = context.typing_context.resolve_value_type(function)
    kinds = (first_type, *[types.uint32] * (len(arguments) - 1))
    signature = kind.get_call_type(context.typing_context, kinds, {})
    return context.get_function(kind, signature)(builder, arguments)
