"""The IR of one kernel as its caller sees it: an entry, then every kernel that it calls."""

import functools
from collections.abc import Collection

from harklet.kernel_language import Kernel
from harklet_host.toolchain.kernels.targets import Target
from harklet_host.toolchain.kernels.translation import Translation, ir_type

# The code stands alone, so it may call no library and read no table.
_ATTRIBUTES = 'nounwind "no-builtins" "no-jump-tables"="true" "frame-pointer"="none"'
_INTRINSICS = """
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.abs.i32(i32, i1)
"""
_DIGITS = 3  # the word of a long integer object that points to its digits, lowest first

_translation = functools.cache(Translation)


def name_of(kernel: Kernel) -> str:
    return kernel.function.__name__


def reached(kernel: Kernel, given: Collection[str] = ()) -> list[Kernel]:
    """The kernel and all that it calls, but for what those named in `given` call."""
    found = [kernel]
    for each in found:
        callees = [] if name_of(each) in given else _translation(each).callees
        found += [callee for callee in dict.fromkeys(callees) if callee not in found]
    return found


def for_desktop(kernel: Kernel) -> str:
    """Its entry is an ordinary C function."""
    return _program(kernel, f"i32 @entry_{name_of(kernel)}({_parameters(kernel)})", "", "i32", ())


def for_micropython(kernel: Kernel, target: Target, given: Collection[str] = ()) -> str:
    """Its entry is called as viper code is, with an array of objects that must be integers.

    The kernels that are named in `given` are only declared.
    """
    word = f"i{target.word_bits}"
    lines = []
    for n, kind in enumerate(kernel.parameters):
        lines += [
            f"%at{n} = getelementptr {word}, ptr %objects, i32 {n}",
            f"%object{n} = load {word}, ptr %at{n}",
            f"%small{n} = ashr {word} %object{n}, 1",
        ]
        if kind is int:
            cast = "bitcast" if word == "i32" else "trunc"
            lines.append(f"%p{n} = {cast} {word} %small{n} to i32")
        elif target.far_addresses:
            lines.append(f"%p{n} = call ptr @address_in({word} %object{n})")
        else:
            lines.append(f"%p{n} = inttoptr {word} %small{n} to ptr")
    head = f"{word} @entry_{name_of(kernel)}(ptr %self, {word} %count, {word} %named, ptr %objects)"
    return _program(kernel, head, "\n".join(lines), word, given, boxed=True) + _address_in(word)


def _address_in(word: str) -> str:
    return f"""
define internal ptr @address_in({word} %object) alwaysinline {{
  %is_small = trunc {word} %object to i1
  br i1 %is_small, label %small, label %long
small:
  %value = ashr {word} %object, 1
  %near = inttoptr {word} %value to ptr
  ret ptr %near
long:
  %fields = inttoptr {word} %object to ptr
  %field = getelementptr ptr, ptr %fields, i32 {_DIGITS}
  %digits = load ptr, ptr %field
  %far = load ptr, ptr %digits
  ret ptr %far
}}
"""


def _parameters(kernel: Kernel) -> str:
    return ", ".join(f"{ir_type(kind)} %p{n}" for n, kind in enumerate(kernel.parameters))


def _program(
    kernel: Kernel, head: str, unboxing: str, word: str, given: Collection[str], boxed: bool = False
) -> str:
    ending = "ret i32 %result"
    if boxed:
        ending = f"""%wide = {"bitcast" if word == "i32" else "sext"} i32 %result to {word}
            %doubled = shl {word} %wide, 1
            %boxed = or {word} %doubled, 1
            ret {word} %boxed"""
    call = f"%result = call i32 @{name_of(kernel)}({_parameters(kernel)})"
    parts = [f"define {head} {_ATTRIBUTES} {{\n{unboxing}\n{call}\n{ending}\n}}", _INTRINSICS]
    kept = []
    for each in reached(kernel, given):
        signature = f"i32 @{name_of(each)}({_parameters(each)})"
        if name_of(each) in given:
            parts.append(f"declare dso_local {signature} nounwind")
            continue
        inlining = "alwaysinline" if each is kernel else "noinline"
        body = _translation(each).body
        parts.append(f"define internal {signature} {inlining} {_ATTRIBUTES} {{\n{body}\n}}")
        kept += [f"ptr @{name_of(each)}"] * (each is not kernel)
    if kept:  # so each keeps its parameters, and `bench` can read them
        listed = f"[{len(kept)} x ptr] [{', '.join(kept)}]"
        parts.append(f'@llvm.compiler.used = appending global {listed}, section "llvm.metadata"')
    return "\n".join(parts)
