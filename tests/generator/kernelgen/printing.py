"""Writes a program as OpenCL C."""

from collections.abc import Iterable, Iterator

from . import model as m
from .datatypes import ArrayOf, Number, Pointer, Record, Type, element_of, first_scalar

KERNEL_NAME = "generated"
SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL", "float": "f", "double": ""}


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


def expression(node: m.Expr) -> str:
    """The expression, in parentheses unless it binds as tightly as a name."""
    match node:
        case m.Const():
            return literal(node.number, node.value)
        case m.Argument() | m.Variable() | m.Object():
            return node.name
        case m.WorkItem():
            return f"get_{node.query}({node.dimension})"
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
            return f"{expression(node.vector)}.s{''.join(f'{i:x}' for i in node.components)}"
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
    is_postfix = isinstance(node, m.Swizzle | m.Index | m.Member)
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
            yield from loop(node)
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
            yield f"barrier(CLK_LOCAL_MEM_FENCE{' | CLK_GLOBAL_MEM_FENCE' * node.orders_global});"
        case m.Atomic():
            yield f"atomic_{node.name}(&{expression(node.place)}, {bare(node.value)});"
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


def helper(function: m.Function) -> Iterator[str]:
    parameters = ", ".join(declaration(item.type, item.name) for item in function.parameters)
    attribute = "__attribute__((noinline)) " * function.noinline
    yield f"{attribute}{declaration(function.result.type, function.name)}({parameters}) {{"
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
    for item in program.objects:
        if not item.is_argument:
            values = listed(m.Const(first_scalar(item.type), value) for value in item.initial)
            yield f"  {item.space} {declaration(item.type, item.name)}{f' = {{{values}}}' if values else ''};"
    yield from (*variables(program.nodes), *indented(program.body), "}")


def preamble(program: m.Program) -> Iterator[str]:
    yield "#pragma OPENCL FP_CONTRACT OFF"
    held = (item.type.element if isinstance(item.type, ArrayOf) else item.type for item in program.objects)
    for record in dict.fromkeys(type_ for type_ in held if isinstance(type_, Record)):
        fields = " ".join(f"{declaration(field, f'm{i}')};" for i, field in enumerate(record.fields))
        yield f"typedef {'union' if record.union else 'struct'} {{ {fields} }} {record.name};"
    yield ""


def source(program: m.Program) -> str:
    helpers = (line for function in program.functions for line in helper(function))
    text = "\n".join((*preamble(program), *helpers, *kernel(program), ""))
    extensions = (name for scalar, name in (("half", "fp16"), ("double", "fp64")) if scalar in text)
    return "".join(f"#pragma OPENCL EXTENSION cl_khr_{name} : enable\n" for name in extensions) + text
