"""Writes a program as OpenCL C."""

import re
from collections.abc import Iterable, Iterator

from . import model as m
from . import spellings
from .datatypes import UINT, ArrayOf, Number, Pointer, Record, Type, element_of, first_scalar, size_of
from .team_functions import BALLOTS, RELATIVE

KERNEL_NAME = "generated"
SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL", "float": "f", "double": ""}
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
# The extensions that a source needs if it matches.
EXTENSIONS = {
    "half": ("fp16",),
    "double": ("fp64",),
    "atom_|atomic_u?long": ("int64_base_atomics", "int64_extended_atomics"),
}


def type_name(type_: Type) -> str:
    if isinstance(type_, Pointer):
        return f"{type_.space} {type_name(type_.target)}*"
    assert not isinstance(type_, ArrayOf)
    return type_.name


def declaration(type_: Type, name: str) -> str:
    if isinstance(type_, ArrayOf):
        return declaration(type_.element, f"{name}[{type_.length}]")
    return f"{type_name(type_)} {name}"


def literal(type_: Number, value: float) -> str:
    if type_.width > 1:
        return f"(({type_.name})({literal(type_.of_width(1), value)}))"
    digits = repr(float(value)) if type_.is_float else str(int(value))
    if type_.scalar not in SUFFIXES:
        return f"(({type_.name}){digits}{'f' if type_.is_float else ''})"
    if type_.is_signed and value == type_.limits[0]:
        return f"({literal(type_, value + 1)} - 1)"
    text = digits + SUFFIXES[type_.scalar]
    return f"({text})" if text[0] == "-" else text


def listed(values: Iterable[m.Expr]) -> str:
    return ", ".join(map(bare, values))


def operation(node: m.Operation) -> str:
    if node.name[0].isalpha():
        return f"{node.name}({listed(node.operands)})"
    operands = [expression(operand) for operand in node.operands]
    if node.type == Number("ushort") and node.name == "*":
        operands[0] = f"(uint){operands[0]}"  # promoted to int, the product could overflow
    text = f"({node.name}{operands[0]})" if len(operands) == 1 else f"({f' {node.name} '.join(operands)})"
    return narrowed(node.type, text)


def narrowed(type_: Type, text: str) -> str:
    """Undoes C's promotion to int."""
    return f"(({type_.name}){text})" if isinstance(type_, Number) and type_.is_promoted else text


def conversion(node: m.Convert) -> str:
    name = node.number.name
    if node.how == "value" and node.number.width == 1:
        return f"(({name}){expression(node.operand)})"
    function = {"value": f"convert_{name}", "saturate": f"convert_{name}_sat", "bits": f"as_{name}"}[node.how]
    return f"{function}({bare(node.operand)})"


def selector(node: m.Swizzle) -> str:
    """The name of the components, in the most special spelling that they have."""
    width, chosen = node.vector.number.width, list(node.components)
    every, half = list(range(width)), width // 2
    halves = {"lo": every[:half], "hi": every[half:], "even": every[::2], "odd": every[1::2]}
    if width > 3 and (names := [name for name, part in halves.items() if part == chosen]):
        return names[0]
    if width in (2, 4) and len(chosen) <= 4:
        return "".join("xyzw"[i] for i in chosen)
    return "s" + "".join(f"{i:x}" for i in chosen)


def word_type(node: m.Word) -> str:
    return f"{node.how}_{node.number.name}"


def word(node: m.Word) -> str:
    pointer = f"({node.space} {word_type(node)}*)({expression(node.base)} + {expression(node.index)})"
    return f"(({pointer})->m0)" if node.how == "packed" else f"(*{pointer})"


def expression(node: m.Expr) -> str:
    """The expression, in parentheses unless it binds as tightly as a name."""
    match node:
        case m.Const():
            return literal(node.number, node.value)
        case m.Argument() | m.Variable() | m.Object():
            return node.name
        case m.WorkItem():
            return f"get_{node.query}({'' if node.dimension is None else node.dimension})"
        case m.Operation():
            return operation(node)
        case m.Select() if node.condition.number.width > 1:
            return f"select({listed((node.no, node.yes, node.condition))})"
        case m.Select():
            condition, yes, no = map(expression, (node.condition, node.yes, node.no))
            return narrowed(node.type, f"({condition} ? {yes} : {no})")
        case m.Convert():
            return conversion(node)
        case m.Swizzle():
            return f"{expression(node.vector)}.{selector(node)}"
        case m.Component():
            return f"{expression(node.vector)}[{bare(node.index)}]"
        case m.Word():
            return word(node)
        case m.Compose():
            return f"(({node.number.name})({listed(node.parts)}))"
        case m.Index():
            return f"{expression(node.base)}[{bare(node.index)}]"
        case m.Packed():
            return f"vload{node.number.width}({listed((node.index, node.base))})"
        case m.Member():
            return f"{expression(node.base)}.m{node.field}"
        case m.AddressOf():
            cast = "" if element_of(node.type) == node.place.type else f"({type_name(node.type)})"
            return f"({cast}&{expression(node.place)})"
    raise TypeError(node)


def bare(node: m.Expr) -> str:
    """The expression without its outer parentheses."""
    text = expression(node)
    is_postfix = isinstance(node, m.Swizzle | m.Component | m.Index | m.Member)
    return text[1:-1] if text[0] == "(" and not is_postfix else text


def assignment(node: m.Assign | None) -> str:
    if node is None:
        return ""
    if isinstance(node.place, m.Packed):
        return f"vstore{node.place.number.width}({listed((node.value, node.place.index, node.place.base))})"
    return f"{bare(node.place)} = {bare(node.value)}"


def indented(body: m.Block) -> list[str]:
    return [f"  {line}" for node in body for line in statement(node)]


def loop(node: m.Loop) -> list[str]:
    condition, body = bare(node.condition), indented(node.body)
    if node.form == "do":
        return ["do {", *body, f"}} while ({condition});"]
    if node.form == "while":
        return [f"while ({condition}) {{", *body, "}"]
    return [f"for ({assignment(node.start)}; {condition}; {assignment(node.step)}) {{", *body, "}"]


def combined(name: str, a: m.Expr, b: m.Expr) -> str:
    if name in ("add", "sub", "mul"):
        return bare(m.modular(OPERATORS[name], a, b))
    return bare(m.op(OPERATORS.get(name, name), a, b))


def volatile_pointer(name: str, place: m.Index, form: str) -> str:
    assert isinstance(place.base, m.Object)
    type_ = f"volatile {place.base.space} {'atomic_' * spellings.is_c11(form)}{place.number.name}*"
    return f"{type_} {name} = ({type_})&{expression(place)};"


def memory_scope(cells: m.Expr) -> str:
    return (
        "memory_scope_device"
        if isinstance(cells, m.Object) and cells.is_buffer
        else "memory_scope_work_group"
    )


def braced(*texts: str) -> list[str]:
    return ["{", *(f"  {line}" for text in texts for line in text.splitlines()), "}"]


def atomic(node: m.Atomic) -> list[str]:
    type_ = node.place.number
    prefix = "atomic" if type_.bits == 32 else "atom"
    if node.form == "call":
        return [f"{prefix}_{node.name}(&{expression(node.place)}, {bare(node.value)});"]
    new = combined(node.name, m.Variable(type_, "seen"), m.Variable(type_, "operand"))
    return braced(
        volatile_pointer("cell", node.place, node.form),
        f"{type_.name} operand = {bare(node.value)};",
        spellings.UPDATES[node.form].substitute(
            type=type_.name, prefix=prefix, name=node.name, new=new, scope=memory_scope(node.place.base)
        ),
    )


def locked(node: m.Locked) -> list[str]:
    slot, space = m.Variable(UINT, "slot"), node.locks.space
    total = m.at(node.totals, slot)
    critical = [f"{bare(total)} = {combined(node.name, total, node.value)};"]
    if node.counter:
        name, slots = node.counter.name, size_of(node.counter.type) // size_of(UINT)
        critical.append(f"{name}_ticket = {name}[slot]++ * {slots}u + slot;")
    if not spellings.is_c11(node.form):
        fence = f"mem_fence(CLK_{space.upper()}_MEM_FENCE);"
        critical = [fence, *critical, fence]
    return braced(
        f"uint slot = {bare(node.slot)};",
        volatile_pointer("lock", m.at(node.locks, m.op("*", slot, 2)), node.form),
        spellings.LOCKS[node.form].substitute(
            critical="\n".join(critical), space=space, scope=memory_scope(node.locks)
        ),
    )


def collective(node: m.Collective) -> Iterator[str]:
    result, name, operands = node.result.name, node.name, [bare(operand) for operand in node.operands]
    if "ballot" in name:
        operands[0] = f"sub_group_ballot({operands[0]})"
    call = f"{node.scope}_{name}({', '.join(operands)})"
    if name in BALLOTS:
        call = operands[0] + (f" & get_sub_group_{name[-2:]}_mask()" if name != "ballot" else "")
    elif name.endswith(("all", "any", "equal", "elect", "inverse_ballot", "extract")):
        call += " != 0"
    yield f"{result} = {call};"
    if name in RELATIVE:
        operator = {"shuffle_xor": "^", "shuffle_up": "-", "shuffle_down": "+"}[name]
        partner = f"get_sub_group_local_id() {operator} {expression(node.operands[1])}"
        yield f"if (({partner}) >= get_sub_group_size()) {result} = 0;"


def statement(node: m.Statement) -> Iterator[str]:
    match node:
        case m.Assign():
            yield assignment(node) + ";"
        case m.If():
            yield from (f"if ({bare(node.condition)}) {{", *indented(node.body))
            if node.otherwise:
                yield from ("} else {", *indented(node.otherwise))
            yield "}"
        case m.Loop():
            yield from ["#pragma unroll"] * node.unrolled + loop(node)
        case m.Switch():
            yield f"switch ({bare(node.selector)}) {{"
            for case in node.cases:
                yield "default:" if case.value is None else f"case {case.value}:"
                yield from indented(case.body) or ["  ;"]
            yield "}"
        case m.Labelled():
            yield from ("{", *indented(node.body), "}", f"{node.label}:;")
        case m.Irreducible():
            yield f"if ({bare(node.skip)}) goto {node.label}_rest;"
            yield from (f"{node.label}:;", *indented(node.body), f"{node.label}_rest:;", *indented(node.rest))
            yield f"if ({bare(node.again)}) goto {node.label};"
        case m.Jump(target="break" | "continue" | "return"):
            yield f"{node.target} {bare(node.value)};" if node.value else f"{node.target};"
        case m.Jump():
            yield f"goto {node.target};"
        case m.Barrier():
            name = "barrier" if node.scope == "work_group" else "sub_group_barrier"
            yield f"{name}(CLK_LOCAL_MEM_FENCE{' | CLK_GLOBAL_MEM_FENCE' * node.orders_global});"
        case m.Collective():
            yield from collective(node)
        case m.Atomic():
            yield from atomic(node)
        case m.Locked():
            yield from locked(node)
        case m.Redeem():
            yield f"{node.marks.name}[{node.counter.name}_ticket] = 1;"
        case m.Ticket():
            yield f"{node.marks.name}[atomic_inc({node.counter.name})] = 1;"
        case m.Call():
            yield f"{node.result.name} = {node.function}({listed(node.arguments)});"
        case _:
            raise TypeError(node)


def variables(nodes: list[m.Node], parameters: tuple[m.Variable, ...] = ()) -> Iterator[str]:
    for variable in m.named(nodes, m.Variable):
        if variable not in parameters:
            yield f"  {declaration(variable.type, variable.name)} = 0;"
    counters = (node.counter for node in nodes if isinstance(node, m.Locked | m.Redeem) and node.counter)
    yield from (f"  uint {counter.name}_ticket = 0;" for counter in m.named(counters, m.Object))


def objects(nodes: list[m.Node]) -> Iterator[str]:
    for item in m.named(nodes, m.Object):
        if not item.is_argument:
            values = listed(m.Const(first_scalar(item.type), value) for value in item.initial)
            holds_pointers = isinstance(item.type, ArrayOf) and isinstance(item.type.element, Pointer)
            space = "" if holds_pointers else f"{item.space} "
            yield f"  {space}{declaration(item.type, item.name)}{f' = {{{values}}}' if values else ''};"


def helper(function: m.Function) -> Iterator[str]:
    parameters = ", ".join(declaration(item.type, item.name) for item in function.parameters)
    attribute = "__attribute__((noinline)) " * function.noinline
    yield f"{attribute}{declaration(function.result.type, function.name)}({parameters}) {{"
    yield from objects(m.walk([function]))
    yield from variables(m.walk([function]), function.parameters)
    yield from indented((*function.body, m.Jump("return", function.result)))
    yield from ("}", "")


def parameter(item: m.Object | m.Argument, restrict: bool) -> str:
    if isinstance(item, m.Argument):
        return declaration(item.type, item.name)
    return declaration(Pointer(element_of(item.type), item.space), "restrict " * restrict + item.name)


def kernel(program: m.Program) -> Iterator[str]:
    if program.launch.required and program.launch.local_size:
        yield f"__attribute__((reqd_work_group_size{(*program.launch.local_size, 1, 1)[:3]}))"
    parameters = ",".join(f"\n    {parameter(item, program.restrict)}" for item in program.parameters)
    yield f"kernel void {KERNEL_NAME}({parameters}) {{"
    yield from objects(program.nodes)
    yield from (*variables(program.nodes), *indented(program.body), "}")


def word_typedef(node: m.Word, strict: bool) -> str:
    if node.how == "packed":
        return f"typedef struct __attribute__((packed)) {{ {node.number.name} m0; }} {word_type(node)};"
    attribute = " __attribute__((aligned(1)))" if strict or node.how == "unaligned" else ""
    return f"typedef {node.number.name} {word_type(node)}{attribute};"


def preamble(program: m.Program, strict: bool) -> Iterator[str]:
    yield "#pragma OPENCL FP_CONTRACT OFF"
    held = (item.type.element if isinstance(item.type, ArrayOf) else item.type for item in program.objects)
    for record in dict.fromkeys(type_ for type_ in held if isinstance(type_, Record)):
        fields = " ".join(f"{declaration(field, f'm{i}')};" for i, field in enumerate(record.fields))
        keyword = ("union" if record.union else "struct") + " __attribute__((packed))" * record.packed
        yield f"typedef {keyword} {{ {fields} }} {record.name};"
    yield from dict.fromkeys(
        word_typedef(node, strict) for node in program.all_nodes if isinstance(node, m.Word)
    )
    yield ""


def source(program: m.Program, strict: bool = False) -> str:
    """If `strict`, even the types of casts say that their words may be unaligned."""
    helpers = (line for function in program.functions for line in helper(function))
    text = "\n".join((*preamble(program, strict), *helpers, *kernel(program), ""))
    extensions = (name for sign, names in EXTENSIONS.items() if re.search(sign, text) for name in names)
    return "".join(f"#pragma OPENCL EXTENSION cl_khr_{name} : enable\n" for name in extensions) + text
