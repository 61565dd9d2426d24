"""The compiled forms of a node, of a search, and of an iterator over a node's edges."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate
from numba.extending import intrinsic, lower_builtin, models, register_model

from fringelab.jit.forms import INLINED, by_type

LINKS = ("parent", "_next", "_prev")  # stored as numbers, and read as nodes


class NodeType(types.Type):
    """A row of an array of records. It is no integer, so a loop cannot make up a wrong one."""

    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"Node[{record.typeof('g')}, {record.typeof('h')}, {record.size}]")

    @property
    def key(self) -> Any:
        return self.record


@register_model(NodeType)
class _NodeModel(models.StructModel):
    def __init__(self, manager: Any, kind: NodeType) -> None:
        super().__init__(manager, kind, [("rows", types.voidptr), ("number", types.uint32)])


@intrinsic
def node_at(typing_context: Any, array: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        node = context.make_helper(builder, signature.return_type)
        rows = context.make_array(array)(context, builder, arguments[0]).data
        node.rows = builder.bitcast(rows, cgutils.voidptr_t)
        node.number = context.cast(builder, arguments[1], number, types.uint32)
        return node._getvalue()

    return NodeType(array.dtype)(array, number), generate


@extending.infer_getattr
class _NodeAttributes(AttributeTemplate):
    key = NodeType

    def generic_resolve(self, node: NodeType, name: str) -> Any:
        if name in node.record.fields:
            return node if name in LINKS else node.record.typeof(name)
        # Where each state has a row of its own, the row's number is the state.
        return types.uint32 if name in ("_number", "state") else None


def _row(context: Any, builder: Any, kind: NodeType, node: Any) -> Any:
    rows, number = cgutils.unpack_tuple(builder, node, 2)
    rows = builder.bitcast(rows, context.get_value_type(kind.record))
    return builder.gep(rows, [builder.zext(number, ir.IntType(64))], inbounds=True)


@extending.lower_getattr_generic(NodeType)
def _read(context: Any, builder: Any, kind: NodeType, node: Any, name: str) -> Any:
    if name not in kind.record.fields:
        return builder.extract_value(node, 1)
    row = _row(context, builder, kind, node)
    value = context.get_getattr(kind.record, name)(context, builder, kind.record, row, name)
    return builder.insert_value(node, value, 1) if name in LINKS else value


@extending.lower_setattr_generic(NodeType)
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, (node, value) = signature.args[0], arguments
    write = context.get_setattr(name, types.none(kind.record, kind.record.typeof(name)))
    value = builder.extract_value(value, 1) if name in LINKS else value
    write(builder, (_row(context, builder, kind, node), value))


def node_properties(*properties: Any) -> None:
    """Let compiled nodes have these properties of the interpreted ones."""
    for getter in (each.fget for each in properties):
        register = extending.overload_attribute(
            NodeType, getter.__name__, jit_options=INLINED, strict=False
        )
        register(lambda node, getter=getter: getter)


def _by_number(compare: Callable[[Any, Any], Any]) -> None:
    @by_type(compare)
    def choose(a: Any, b: Any) -> Any:
        both = isinstance(a, NodeType) and isinstance(b, NodeType)
        return (lambda a, b: compare(a._number, b._number)) if both else None


_by_number(operator.eq)
_by_number(operator.ne)


@lower_builtin(operator.is_, NodeType, NodeType)
def _same_node(context: Any, builder: Any, signature: Any, nodes: Any) -> Any:
    return builder.icmp_unsigned("==", *(builder.extract_value(node, 1) for node in nodes))


class _Borrowed(types.NamedTuple):
    """A named tuple whose arrays are kept alive by someone else. A loop may allocate lists of
    its own, and so counts references, but need not count them on this."""


@register_model(_Borrowed)
class _BorrowedModel(models.TupleModel):
    def traverse(self, builder: Any) -> list[Any]:
        return []

    def inner_models(self) -> list[Any]:
        return []


@intrinsic
def borrowed(typing_context: Any, fields: Any) -> Any:
    kind = _Borrowed(fields.types, fields.instance_class)
    return kind(fields), lambda context, builder, signature, arguments: arguments[0]


class EdgesType(types.SimpleIteratorType):
    def __init__(self, step: Callable[..., Any], search: Any, node: Any, item: Any) -> None:
        self.step, self.search, self.node = step, search, node
        super().__init__(f"{step.__name__}({search})", item)


@register_model(EdgesType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: EdgesType) -> None:
        edges = types.EphemeralPointer(types.uint32)
        members = [("search", kind.search), ("node", kind.node), ("edges", edges)]
        super().__init__(manager, kind, members)


def compiled_iterator(
    function: Callable[..., Any], begin: Callable[..., Any], step: Callable[..., Any]
) -> None:
    """Compile `for item in function(s, node)`, for which numba's generators are far too slow.

    `begin(s, node)` gives the node's edges, as 32 bits. `step(s, node, edges)` says whether there
    is another item, and gives it and the edges that are left.
    """

    @extending.type_callable(function)
    def type_call(context: Any) -> Any:
        def typer(s: Any, node: Any) -> Any:
            node = node.type if isinstance(node, types.Optional) else node
            kind = context.resolve_value_type(step)
            returned = kind.get_call_type(context, (s, node, types.uint32), {}).return_type
            return EdgesType(step, s, node, returned[1])(s, node)

        return typer

    @lower_builtin(function, types.BaseNamedTuple, NodeType)
    def start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        iterator = context.make_helper(builder, signature.return_type)
        iterator.search, iterator.node = arguments
        edges = _call(context, builder, begin, signature.args, arguments)
        iterator.edges = cgutils.alloca_once_value(builder, edges)
        return iterator._getvalue()


@lower_builtin("iternext", EdgesType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    (kind,) = signature.args
    iterator = context.make_helper(builder, kind, arguments[0])
    state = iterator.search, iterator.node, builder.load(iterator.edges)
    step = _call(context, builder, kind.step, (kind.search, kind.node, types.uint32), state)
    found, item, edges = cgutils.unpack_tuple(builder, step)
    builder.store(edges, iterator.edges)
    result.set_valid(found)
    result.yield_(item)


def _call(context: Any, builder: Any, function: Any, kinds: Any, arguments: Any) -> Any:
    kind = context.typing_context.resolve_value_type(function)
    signature = kind.get_call_type(context.typing_context, tuple(kinds), {})
    return context.get_function(kind, signature)(builder, arguments)
