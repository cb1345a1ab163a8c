"""Translates a kernel's Python to LLVM's IR, inlining its helpers.

The IR is naive: each variable is a slot on the stack. LLVM's optimiser does the rest.
"""

import ast
import functools
import inspect
import itertools
import linecache
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args, get_origin

from harklet import kernel_language as language
from harklet.kernel_language import Kernel, Pointer

_ARITHMETIC: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.LShift: "shl",
    ast.RShift: "ashr",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_COMPARISONS: dict[type[ast.AST], str] = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "slt",
    ast.LtE: "sle",
    ast.Gt: "sgt",
    ast.GtE: "sge",
}


class Value(NamedTuple):
    text: str
    kind: Any = int  # or a class of pointer

    def __str__(self) -> str:
        return f"{ir_type(self.kind)} {self.text}"


_Result = Value | list[Value]  # a list stands for a tuple


class KernelError(SyntaxError):
    """The source is not in the kernels' language."""


@dataclass
class _Scope:
    """Of the kernel, or of one inlined call."""

    function: Callable[..., Any]
    end: str  # the label after its body
    slots: dict[str, Value] = field(default_factory=dict)
    results: list[Value] = field(default_factory=list)  # slots
    loops: list[tuple[str, str]] = field(default_factory=list)  # for `continue` and `break`


def ir_type(kind: Any) -> str:
    return "i32" if kind is int else "ptr"


@functools.cache
def _definitions(filename: str) -> dict[str, ast.FunctionDef]:
    tree = ast.parse("".join(linecache.getlines(filename)))
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


class Translation:
    """`body` is the text between a function's braces. Its parameters are %p0, %p1, and so on."""

    def __init__(self, kernel: Kernel) -> None:
        self.callees: list[Kernel] = []
        self._numbers = itertools.count()
        self._allocations: list[str] = []
        self._lines: list[str] = []
        self._scopes: list[_Scope] = []
        given = [Value(f"%p{n}", kind) for n, kind in enumerate(kernel.parameters)]
        result = self._inline(kernel.function, given)
        ending = f"ret {result}" if result else "ret i32 0"
        self.body = "\n".join([*self._allocations, *self._lines, ending])

    # Instructions and labels.

    def _emit(self, instruction: str, kind: Any = int) -> Value:
        name = f"%v{next(self._numbers)}"
        self._lines.append(f"{name} = {instruction}")
        return Value(name, kind)

    def _labels(self, count: int) -> Iterator[str]:
        return (f"l{next(self._numbers)}" for _ in range(count))

    def _jump(self, target: str, then: str | None = None) -> None:
        """What follows is at the label `then`, or cannot be reached."""
        self._lines += [f"br label %{target}", f"{then or next(self._labels(1))}:"]

    def _allocate(self, shape: str, kind: Any) -> Value:
        name = f"%s{next(self._numbers)}"
        self._allocations.append(f"{name} = alloca {shape}")
        return Value(name, kind)

    def _read(self, slot: Value) -> Value:
        return self._emit(f"load {ir_type(slot.kind)}, ptr {slot.text}", slot.kind)

    def _write(self, slot: Value, value: Value) -> None:
        if slot.kind is not value.kind:
            raise KernelError("a variable must keep to one type")
        self._lines.append(f"store {value}, ptr {slot.text}")

    def _slot_for(self, value: Value) -> Value:
        return self._allocate(ir_type(value.kind), value.kind)

    # Memory.

    def _offset(self, pointer: Value, count: Value, size: int, kind: Any) -> Value:
        return self._emit(f"getelementptr inbounds [{size} x i8], {pointer}, {count}", kind)

    def _place(self, node: ast.Subscript | ast.Attribute) -> Value:
        """The address of an item or a field. Its `kind` is that of what lies there."""
        pointer = self._value(node.value)
        if pointer.kind is int:
            raise KernelError(f"{ast.unparse(node.value)} is not a pointer")
        if isinstance(node, ast.Attribute):
            member = pointer.kind.fields[node.attr]
            return self._offset(pointer, Value(str(member.offset)), 1, member.kind)
        item = pointer.kind.item
        return self._offset(pointer, self._value(node.slice), language.size_of(item), item)

    def _load(self, place: Value) -> Value:
        if scalar := language.scalar_of(place.kind):
            size = language.size_of(place.kind)
            loaded = self._emit(f"load i{8 * size}, {place}, align {size}")
            widen = "sext" if scalar(-1).value < 0 else "zext"
            return loaded if size == 4 else self._emit(f"{widen} i{8 * size} {loaded.text} to i32")
        if language.is_stored_pointer(place.kind):
            return self._emit(f"load ptr, {place}, align 4", place.kind)
        return Value(place.text, get_args(place.kind)[0] if get_origin(place.kind) else place.kind)

    def _store(self, place: Value, value: Value) -> None:
        if language.scalar_of(place.kind) and value.kind is int:
            size = language.size_of(place.kind)
            low = value if size == 4 else self._emit(f"trunc {value} to i{8 * size}")
            self._lines.append(f"store i{8 * size} {low.text}, {place}, align {size}")
        elif value.kind is place.kind and language.is_stored_pointer(place.kind):
            self._lines.append(f"store {value}, {place}, align 4")
        else:
            raise KernelError("only an integer, or an Array of the right type, can be stored")

    # Expressions.

    def _is_static(self, node: ast.expr) -> bool:
        """Whether it uses none of the function's variables."""
        variables = self._scopes[-1].function.__code__.co_varnames
        return not any(isinstance(n, ast.Name) and n.id in variables for n in ast.walk(node))

    def _static(self, node: ast.expr) -> Any:
        return eval(ast.unparse(node), self._scopes[-1].function.__globals__)

    def _value(self, node: ast.expr) -> Value:
        result = self._result(node)
        if isinstance(result, list):
            raise KernelError(f"{ast.unparse(node)} is not a single value")
        return result

    def _result(self, node: ast.expr) -> _Result:
        match node:
            case ast.Tuple(parts):
                return [self._value(part) for part in parts]
            case ast.Call(callee, arguments, []):
                return self._call(self._static(callee), arguments)
            case _ if self._is_static(node):
                return Value(str(int(self._static(node))))
            case ast.Name(name) if name in self._scopes[-1].slots:
                return self._read(self._scopes[-1].slots[name])
            case ast.Subscript() | ast.Attribute():
                return self._load(self._place(node))
            case ast.BinOp(left, operator, right):
                return self._operate(self._value(left), operator, self._value(right))
            case ast.UnaryOp(ast.USub() | ast.Invert() as operator, operand):
                start = Value("0" if isinstance(operator, ast.USub) else "-1")
                return self._operate(start, ast.Sub(), self._value(operand))
            case ast.IfExp(test, yes, no):
                return self._choose(test, yes, no)
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return self._choose(node, ast.Constant(1), ast.Constant(0))
        raise KernelError(f"a kernel cannot evaluate {ast.unparse(node)}")

    def _operate(self, left: Value, operator: ast.operator, right: Value) -> Value:
        if left.kind is not int and right.kind is int and isinstance(operator, ast.Add):
            return self._offset(left, right, language.size_of(left.kind.item), left.kind)
        if left.kind is not int or right.kind is not int or type(operator) not in _ARITHMETIC:
            raise KernelError(f"a kernel has no {type(operator).__name__} for those types")
        return self._emit(f"{_ARITHMETIC[type(operator)]} {left}, {right.text}")

    def _choose(self, test: ast.expr, yes: ast.expr, no: ast.expr) -> Value:
        first, second, end = self._labels(3)
        self._branch(test, first, second, first)
        value = self._value(yes)
        slot = self._slot_for(value)
        self._write(slot, value)
        self._jump(end, second)
        self._write(slot, self._value(no))
        self._jump(end, end)
        return self._read(slot)

    def _branch(self, test: ast.expr, yes: str, no: str, then: str) -> None:
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self._branch(operand, no, yes, then)
            case ast.BoolOp(operator, [*earlier, last]):
                for part, more in zip(earlier, self._labels(len(earlier)), strict=True):
                    targets = (more, no) if isinstance(operator, ast.And) else (yes, more)
                    self._branch(part, *targets, more)
                self._branch(last, yes, no, then)
            case ast.Compare(left, [ast.In()], [ast.Tuple(choices)]):
                tests: list[ast.expr] = [ast.Compare(left, [ast.Eq()], [each]) for each in choices]
                self._branch(ast.BoolOp(ast.Or(), tests), yes, no, then)
            case ast.Compare(left, [ast.NotIn()], rest):
                self._branch(ast.Compare(left, [ast.In()], rest), no, yes, then)
            case ast.Compare(left, [operator], [right]) if type(operator) in _COMPARISONS:
                first, second = self._value(left), self._value(right)
                condition = _COMPARISONS[type(operator)]
                condition = condition if first.kind is int else condition.replace("s", "u")
                self._branch_if(f"{condition} {first}, {second.text}", yes, no, then)
            case ast.Compare():
                raise KernelError(f"a kernel cannot compare {ast.unparse(test)}")
            case _:
                self._branch_if(f"ne {self._value(test)}, 0", yes, no, then)

    def _branch_if(self, comparison: str, yes: str, no: str, then: str) -> None:
        holds = self._emit(f"icmp {comparison}")
        self._lines += [f"br i1 {holds.text}, label %{yes}, label %{no}", f"{then}:"]

    def _call(self, callee: Any, nodes: list[ast.expr]) -> _Result:
        if inspect.ismethod(callee) and callee.__name__ == "local":
            count = self._static(nodes[0]) if nodes else 1
            size = count * language.size_of(language.item_of(callee.__self__))
            return self._allocate(f"[{size} x i8], align 4", callee.__self__)
        arguments = [self._value(node) for node in nodes]
        listed = ", ".join(map(str, arguments))
        if isinstance(callee, Kernel):
            if [argument.kind for argument in arguments] != callee.parameters:
                raise KernelError(f"{callee.function.__name__} takes other arguments")
            self.callees.append(callee)
            return self._emit(f"notail call i32 @{callee.function.__name__}({listed})")
        if inspect.isfunction(callee):
            return self._inline(callee, arguments)
        if callee in (min, max) and len(arguments) == 2:
            return self._emit(f"call i32 @llvm.s{callee.__name__}.i32({listed})")
        if callee is abs:
            return self._emit(f"call i32 @llvm.abs.i32({listed}, i1 false)")
        if callee is int:
            return (
                arguments[0]
                if arguments[0].kind is int
                else self._emit(f"ptrtoint {listed} to i32")
            )
        if isinstance(callee, type) and issubclass(callee, Pointer):
            start, offset, *_ = *arguments, Value("0")
            return self._offset(start, offset, 1, callee)
        raise KernelError(f"a kernel cannot call {callee}")

    def _inline(self, function: Callable[..., Any], arguments: list[Value]) -> _Result:
        code = function.__code__
        if any(scope.function is function for scope in self._scopes):
            raise KernelError("a kernel cannot recurse")
        definition = _definitions(code.co_filename)[code.co_name]
        scope = _Scope(function, next(self._labels(1)))
        self._scopes.append(scope)
        for parameter, value in zip(definition.args.args, arguments, strict=True):
            self._assign(ast.Name(parameter.arg), value)
        self._block(definition.body)
        self._jump(scope.end, scope.end)
        self._scopes.pop()
        results = [self._read(slot) for slot in scope.results]
        return results[0] if len(results) == 1 else results

    # Statements.

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except KernelError as error:
                if not error.lineno:
                    error.filename = self._scopes[-1].function.__code__.co_filename
                    error.lineno = statement.lineno
                raise

    def _statement(self, node: ast.stmt) -> None:
        scope = self._scopes[-1]
        match node:
            case ast.Assign(targets, source):
                result = self._result(source)
                for target in targets:
                    self._assign(target, result)
            case ast.AugAssign(target, operator, source):
                self._assign(target, self._value(ast.BinOp(target, operator, source)))
            case ast.If(test, body, otherwise):
                yes, no, end = self._labels(3)
                self._branch(test, yes, no, yes)
                self._block(body)
                self._jump(end, no)
                self._block(otherwise)
                self._jump(end, end)
            case ast.While(test, body, []):
                top, inside, end = self._labels(3)
                self._jump(top, top)
                self._branch(test, inside, end, inside)
                self._loop_body(body, top, end)
                self._jump(top, end)
            case ast.For(target, ast.Call(ast.Name("unrolled")) as values, body, []):
                (end,) = self._labels(1)
                for number in self._static(values):
                    (after,) = self._labels(1)
                    self._assign(target, Value(str(number)))
                    self._loop_body(body, after, end)
                    self._jump(after, after)
                self._jump(end, end)
            case ast.For(target, ast.Call(ast.Name("range"), bounds), body, []):
                self._count(target, bounds, body)
            case ast.For(target, ast.Call(ast.Name("walk"), [count, *arrays]), body, []):
                self._walk(target, self._value(count), [*map(self._value, arrays)], body)
            case ast.Continue() | ast.Break():
                self._jump(scope.loops[-1][isinstance(node, ast.Break)])
            case ast.Return(source):
                result = self._result(source) if source else []
                values_given = result if isinstance(result, list) else [result]
                scope.results = scope.results or [self._slot_for(each) for each in values_given]
                for slot, value in zip(scope.results, values_given, strict=True):
                    self._write(slot, value)
                self._jump(scope.end)
            case ast.Expr(ast.Call() as call):
                self._result(call)
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case _:
                raise KernelError(f"a kernel cannot run this {type(node).__name__}")

    def _assign(self, target: ast.expr, result: _Result) -> None:
        slots = self._scopes[-1].slots
        match target, result:
            case ast.Tuple(parts), list() if len(parts) == len(result):
                for part, value in zip(parts, result, strict=True):
                    self._assign(part, value)
            case ast.Name(name), Value() as value:
                if name not in slots:
                    slots[name] = self._slot_for(value)
                self._write(slots[name], value)
            case (ast.Subscript() | ast.Attribute()) as place, Value() as value:
                self._store(self._place(place), value)
            case _:
                raise KernelError(f"a kernel cannot assign that to {ast.unparse(target)}")

    def _loop_body(self, body: list[ast.stmt], onward: str, end: str) -> None:
        self._scopes[-1].loops.append((onward, end))
        self._block(body)
        self._scopes[-1].loops.pop()

    def _count(self, target: ast.expr, bounds: list[ast.expr], body: list[ast.stmt]) -> None:
        start = self._value(bounds[0]) if bounds[1:] else Value("0")
        stop = self._value(bounds[len(bounds) > 1])
        if bounds[2:] and not self._is_static(bounds[2]):
            raise KernelError("the step of a range must be a constant")
        step = self._static(bounds[2]) if bounds[2:] else 1
        counter = self._slot_for(start)
        self._write(counter, start)
        top, inside, onward, end = self._labels(4)
        self._jump(top, top)
        number = self._read(counter)
        self._branch_if(
            f"{'slt' if step > 0 else 'sgt'} {number}, {stop.text}", inside, end, inside
        )
        self._assign(target, number)
        self._loop_body(body, onward, end)
        self._jump(onward, onward)
        self._write(counter, self._emit(f"add nsw {number}, {step}"))
        self._jump(top, end)

    def _walk(
        self, target: ast.expr, count: Value, arrays: list[Value], body: list[ast.stmt]
    ) -> None:
        stop = self._operate(arrays[0], ast.Add(), count)
        slots = [self._slot_for(array) for array in arrays]
        for slot, array in zip(slots, arrays, strict=True):
            self._write(slot, array)
        top, onward, end = self._labels(3)
        self._branch_if(f"ne {count}, 0", top, end, top)
        places = [self._read(slot) for slot in slots]
        self._assign(target, places if places[1:] else places[0])
        self._loop_body(body, onward, end)
        self._jump(onward, onward)
        for slot, place in zip(slots, places, strict=True):
            self._write(slot, self._operate(place, ast.Add(), Value("1")))
        self._branch_if(f"ne {self._read(slots[0])}, {stop.text}", top, end, end)
