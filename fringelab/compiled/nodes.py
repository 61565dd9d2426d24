"""The compiled forms of a node and of its state. A loop can make up neither."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import extending
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.core.typing.templates import AttributeTemplate
from numba.extending import intrinsic, models, overload_attribute, register_model

from fringelab.compiled.forms import (
    INLINED,
    Intrinsic,
    by_type,
    emit_call,
    inlined,
)

LINKS = ("_parent", "_next", "_prev")  # stored as numbers, and read as nodes
_setters: dict[str, Callable[..., object]] = {}


class StateType(types.Hashable):
    """A state's number. It is no integer, so a loop cannot take it for a label or an index."""


STATE = StateType("State")


@register_model(StateType)
class _StateModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, kind: StateType) -> None:
        super().__init__(manager, kind, ir.IntType(64))


class NodeType(types.Hashable):
    """A row of an array of records. It is no integer, so a loop cannot make up a wrong one."""

    def __init__(self, record: Type) -> None:
        self.record = record
        super().__init__(f"Node[{record.typeof('g')}, {record.typeof('h')}, {record.size}]")

    @property
    def key(self) -> Type:
        return self.record


@register_model(NodeType)
class _NodeModel(models.StructModel):
    def __init__(self, manager: DataModelManager, kind: NodeType) -> None:
        # A dict compares the bytes of its keys, so none may be left unset.
        members = [("rows", types.voidptr), ("number", types.uint32), ("zero", types.uint32)]
        super().__init__(manager, kind, members)


@intrinsic
def node_at(typing_context: Context, array: Type, number: Type) -> Intrinsic:
    def generate(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value:
        node = context.make_helper(builder, signature.return_type)
        rows = context.make_array(array)(context, builder, arguments[0]).data
        node.rows = builder.bitcast(rows, cgutils.voidptr_t)
        node.number = context.cast(builder, arguments[1], number, types.uint32)
        return node._getvalue()

    return NodeType(array.dtype)(array, number), generate


@extending.infer_getattr
class _NodeAttributes(AttributeTemplate):
    key = NodeType

    def generic_resolve(self, node: NodeType, name: str) -> Type:
        if name in node.record.fields:
            return node if name in LINKS else node.record.typeof(name)
        # Where each state has a row of its own, the row's number is the state.
        return types.uint32 if name in ("_number", "_state") else None


def _row(context: BaseContext, builder: IRBuilder, kind: NodeType, node: Value) -> Value:
    rows, number = cgutils.unpack_tuple(builder, node, 2)
    rows = builder.bitcast(rows, context.get_value_type(kind.record))
    return builder.gep(rows, [builder.zext(number, ir.IntType(64))], inbounds=True)


@extending.lower_getattr_generic(NodeType)
def _read(
    context: BaseContext, builder: IRBuilder, kind: NodeType, node: Value, name: str
) -> Value:
    if name not in kind.record.fields:
        return builder.extract_value(node, 1)
    row = _row(context, builder, kind, node)
    value = context.get_getattr(kind.record, name)(context, builder, kind.record, row, name)
    return builder.insert_value(node, value, 1) if name in LINKS else value


@extending.lower_setattr_generic(NodeType)
def _write(
    context: BaseContext,
    builder: IRBuilder,
    signature: Signature,
    arguments: Sequence[Value],
    name: str,
) -> Value:
    kind, (node, value) = signature.args[0], arguments
    if name in _setters:
        return emit_call(context, builder, _setters[name], signature.args, arguments)
    write = context.get_setattr(name, types.none(kind.record, kind.record.typeof(name)))
    value = builder.extract_value(value, 1) if name in LINKS else value
    return write(builder, (_row(context, builder, kind, node), value))


def node_properties(*properties: Any) -> None:
    """Let compiled nodes have these properties of the interpreted ones."""
    _setters.update({p.fget.__name__: inlined(p.fset) for p in properties if p.fset})
    for getter in (each.fget for each in properties):
        register = overload_attribute(NodeType, getter.__name__, jit_options=INLINED, strict=False)
        register(lambda node, getter=getter: getter)


@intrinsic
def _as_state(typing_context: Context, number: Type) -> Intrinsic:
    return STATE(types.uint64), lambda context, builder, signature, arguments: arguments[0]


@intrinsic
def _identity(typing_context: Context, thing: Type) -> Intrinsic:
    def generate(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value:
        return arguments[0] if kind == STATE else builder.extract_value(arguments[0], 1)

    kind = _sure(thing)
    return (types.uint64 if kind == STATE else types.uint32)(kind), generate


def _sure(kind: Type) -> Type:
    """The type, when it is not None."""
    return kind.type if isinstance(kind, types.Optional) else kind


def _equal(a: object, b: object) -> bool:
    if a is None or b is None:
        return a is None and b is None
    return _identity(a) == _identity(b)


def _define(operation: Callable[..., object], form: Callable[..., object]) -> None:
    def choose(*kinds: Type) -> Callable[..., object] | None:
        is_handle = isinstance(_sure(kinds[0]), NodeType | StateType)
        return form if is_handle and len({*map(_sure, kinds)}) == 1 else None

    by_type(operation)(choose)


# Compiled, a state is the engine's own number, which must not pass for the user's label.
overload_attribute(NodeType, "state", jit_options=INLINED, strict=False)(
    lambda node: lambda node: _as_state(node._state)
)
_define(operator.eq, _equal)
_define(operator.ne, lambda a, b: not a == b)  # noqa: SIM201


for _kind in (NodeType, StateType):
    extending.overload_method(_kind, "__hash__")(lambda a: lambda a: hash(_identity(a)))


@extending.box(NodeType)
@extending.box(StateType)
def _show(kind: Type, value: Value, boxer: Any) -> Value:
    """For the KeyError of a dict."""
    text = '<use engine="interpreted" to see a node>'
    python = boxer.pyapi
    return python.string_from_string(boxer.context.insert_const_string(python.module, text))
