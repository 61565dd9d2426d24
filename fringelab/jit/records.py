"""The compiled forms of a search, of an iterator over a node's edges, and of `reversed`."""

import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fringelab.jit.forms import call_type, emit_call
from fringelab.jit.nodes import NodeType


class Borrowed(types.NamedTuple):
    """A named tuple whose arrays are kept alive by someone else. A loop may allocate lists of
    its own, and so counts references, but need not count them on this."""


@register_model(Borrowed)
class _BorrowedModel(models.TupleModel):
    def traverse(self, builder: Any) -> list[Any]:
        return []

    def inner_models(self) -> list[Any]:
        return []


@intrinsic
def borrowed(typing_context: Any, fields: Any) -> Any:
    kind = Borrowed(fields.types, fields.instance_class)
    return kind(fields), lambda context, builder, signature, arguments: arguments[0]


class EdgesType(types.SimpleIteratorType):
    def __init__(self, step: Callable[..., Any], arguments: tuple[Any, ...], item: Any) -> None:
        self.step, self.arguments = step, arguments
        super().__init__(f"{step.__name__}{arguments}", item)


@register_model(EdgesType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: EdgesType) -> None:
        search, node, cursor = kind.arguments
        members = [("search", search), ("node", node), ("cursor", types.EphemeralPointer(cursor))]
        super().__init__(manager, kind, members)


def compiled_iterator(
    function: Callable[..., Any], begin: Callable[..., Any], step: Callable[..., Any]
) -> None:
    """Compile `for item in function(s, node)`, for which numba's generators are far too slow.

    `begin(s, node)` gives a cursor, which is a number or a tuple of them. `step(s, node, cursor)`
    says whether there is another item, and gives it and the next cursor.
    """

    @type_callable(function)
    def type_call(context: Any) -> Any:
        def typer(s: Any, node: Any) -> Any:
            node = node.type if isinstance(node, types.Optional) else node
            cursor = call_type(context, begin, (s, node)).return_type
            _, item, _ = call_type(context, step, (s, node, cursor)).return_type
            return EdgesType(step, (s, node, cursor), item)(s, node)

        return typer

    @lower_builtin(function, types.BaseNamedTuple, NodeType)
    def start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        iterator = context.make_helper(builder, signature.return_type)
        iterator.search, iterator.node = arguments
        cursor = emit_call(context, builder, begin, signature.args, arguments)
        iterator.cursor = cgutils.alloca_once_value(builder, cursor)
        return iterator._getvalue()


@lower_builtin("iternext", EdgesType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    (kind,) = signature.args
    iterator = context.make_helper(builder, kind, arguments[0])
    state = iterator.search, iterator.node, builder.load(iterator.cursor)
    step = emit_call(context, builder, kind.step, kind.arguments, state)
    found, item, cursor = cgutils.unpack_tuple(builder, step)
    returned = call_type(context.typing_context, kind.step, kind.arguments).return_type
    builder.store(context.cast(builder, cursor, returned[2], kind.arguments[2]), iterator.cursor)
    result.set_valid(found)
    result.yield_(item)


class ReversedType(types.SimpleIteratorType):
    def __init__(self, items: Any) -> None:
        self.items = items
        super().__init__(f"reversed({items})", items.dtype)


@register_model(ReversedType)
class _ReversedModel(models.StructModel):
    def __init__(self, manager: Any, kind: ReversedType) -> None:
        members = [("items", kind.items), ("place", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


@intrinsic
def backwards(typing_context: Any, items: Any) -> Any:
    """`reversed`. As in Python, it copies nothing, so it sees changes to a list."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        iterator = context.make_helper(builder, signature.return_type)
        iterator.items = arguments[0]
        length = emit_call(context, builder, len, [items], arguments)
        iterator.place = cgutils.alloca_once_value(builder, length)
        context.nrt.incref(builder, items, arguments[0])
        return iterator._getvalue()

    return ReversedType(items)(items), generate


@lower_builtin("iternext", ReversedType)
@iternext_impl(RefType.NEW)
def _previous(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    items = signature.args[0].items
    iterator = context.make_helper(builder, signature.args[0], arguments[0])
    place = builder.sub(builder.load(iterator.place), context.get_constant(types.int64, 1))
    length = emit_call(context, builder, len, [items], [iterator.items])
    is_valid = builder.icmp_unsigned("<", place, length)
    builder.store(builder.select(is_valid, place, place.type(0)), iterator.place)
    result.set_valid(is_valid)
    with builder.if_then(is_valid):
        if isinstance(items, types.RangeType):
            span = context.make_helper(builder, items, iterator.items)
            result.yield_(builder.add(span.start, builder.mul(place, span.step)))
        else:
            operands = iterator.items, place
            result.yield_(
                emit_call(context, builder, operator.getitem, [items, types.int64], operands)
            )
