"""The compiled forms of a search, and of an iterator over a node's edges."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite.ir import IRBuilder, Value
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.imputils import RefType, iternext_impl
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fringelab.compiled.forms import Intrinsic, call_type, emit_call
from fringelab.compiled.nodes import NodeType


class Borrowed(types.NamedTuple):
    """A named tuple whose arrays are kept alive by someone else. A loop may allocate lists of
    its own, and so counts references, but need not count them on this."""


@register_model(Borrowed)
class _BorrowedModel(models.TupleModel):
    def traverse(self, builder: IRBuilder) -> list[object]:
        return []

    def inner_models(self) -> list[object]:
        return []


@intrinsic
def borrowed(typing_context: Context, fields: Type) -> Intrinsic:
    kind = Borrowed(fields.types, fields.instance_class)
    return kind(fields), lambda context, builder, signature, arguments: arguments[0]


class EdgesType(types.SimpleIteratorType):
    def __init__(
        self, step: Callable[..., object], arguments: tuple[Type, ...], item: Type
    ) -> None:
        self.step, self.arguments = step, arguments
        super().__init__(f"{step.__name__}{arguments}", item)


@register_model(EdgesType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: DataModelManager, kind: EdgesType) -> None:
        search, node, cursor = kind.arguments
        members = [("search", search), ("node", node), ("cursor", types.EphemeralPointer(cursor))]
        super().__init__(manager, kind, members)


def compiled_iterator(
    function: Callable[..., object], begin: Callable[..., object], step: Callable[..., object]
) -> None:
    """Compile `for item in function(s, node)`, for which numba's generators are far too slow.

    `begin(s, node)` gives a cursor, which is a number or a tuple of them. `step(s, node, cursor)`
    says whether there is another item, and gives it and the next cursor.
    """

    @type_callable(function)
    def type_call(context: Context) -> Callable[..., object]:
        def typer(s: Type, node: Type) -> Signature:
            node = node.type if isinstance(node, types.Optional) else node
            cursor = call_type(context, begin, (s, node)).return_type
            _, item, _ = call_type(context, step, (s, node, cursor)).return_type
            return EdgesType(step, (s, node, cursor), item)(s, node)

        return typer

    @lower_builtin(function, types.BaseNamedTuple, NodeType)
    def start(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value:
        iterator = context.make_helper(builder, signature.return_type)
        iterator.search, iterator.node = arguments
        cursor = emit_call(context, builder, begin, signature.args, arguments)
        iterator.cursor = cgutils.alloca_once_value(builder, cursor)
        return iterator._getvalue()


@lower_builtin("iternext", EdgesType)
@iternext_impl(RefType.UNTRACKED)
def _next(
    context: BaseContext,
    builder: IRBuilder,
    signature: Signature,
    arguments: Sequence[Value],
    result: Any,
) -> None:
    (kind,) = signature.args
    iterator = context.make_helper(builder, kind, arguments[0])
    state = iterator.search, iterator.node, builder.load(iterator.cursor)
    step = emit_call(context, builder, kind.step, kind.arguments, state)
    found, item, cursor = cgutils.unpack_tuple(builder, step)
    returned = call_type(context.typing_context, kind.step, kind.arguments).return_type
    builder.store(context.cast(builder, cursor, returned[2], kind.arguments[2]), iterator.cursor)
    result.set_valid(found)
    result.yield_(item)
