"""The compiler's shapes: kernels in which one construct repeats."""

from collections.abc import Callable
from functools import partial

from shape import Command, Place, Shape

START = """kernel void k(global uint* out, global const uint* in, uint n) {
  uint id = get_global_id(0), x = id, y = n;
"""


def chain(step: str, end: str = "out[id] = x + y;", start: str = "") -> Callable[[int], str]:
    """`step` is repeated, with `#` standing for its number."""

    def source(size: int) -> str:
        steps = [step.replace("#", str(index + 1)) for index in range(size)]
        return "\n".join([START, start, *steps, end, "}"])

    return source


def initialiser(element_type: str, element: str) -> Callable[[int], str]:
    def source(size: int) -> str:
        elements = ",\n".join(element.replace("#", str(index)) for index in range(size + 1))
        return f"{START}{element_type} table[] = {{{elements}}};\nout[id] = table[in[id]];\n}}"

    return source


SOURCES: dict[str, tuple[int, Callable[[int], str]]] = {
    "squared_index": (200, chain("x = x * x + #;", "((global uint4*)out)[id] = vload4(x, in);")),
    "squared_index_loads": (50, chain("x = x * x + #; y += vload4(x, in).y;")),
    "sub_group_seed": (
        100,
        chain(
            "x += (y << 4) ^ (y + #) ^ (y >> 5); y += (x << 4) ^ (x >> 5);",
            "barrier(CLK_GLOBAL_MEM_FENCE); out[id] = x + y;",
            "x = get_sub_group_local_id();",
        ),
    ),
    "constant_initialiser": (2000, initialiser("uint", "#u * 2654435761u")),
    "variable_initialiser": (400, initialiser("uint", "x * # + n")),
    "mixed_initialiser": (400, initialiser("uint", "# % 2 ? # : x + #")),
    "byte_initialiser": (400, initialiser("uchar", "x + #")),
    "loaded_initialiser": (200, initialiser("uint", "in[id + # * n]")),
    "remainders": (100, chain("x = (x + #) % n;", "out[id] = in[x];")),
    "remainder_loads": (50, chain("x = (x + #) % n; y += in[x];")),
    "remainder_stores": (50, chain("x = (x + #) % n; out[x] = #;")),
    "minima": (200, chain("x = min(x + n, n * #);", "out[id] = in[x];")),
    "pointers": (200, chain("in += n ^ #; y += in[id];")),
    "byte_shuffles": (
        4,
        chain(
            "v = shuffle(v, as_uchar16(vload4(id + #, in)));",
            "vstore4(as_uint4(v), id, out);",
            "uchar16 v = as_uchar16(vload4(id, in));",
        ),
    ),
    "branches": (50, chain("if (in[id + #] > x) out[id + # * n] = x += y;")),
    "loops": (20, chain("for (uint i = 0; i < n; ++i) x = x * # + in[i];")),
    "barriers": (20, chain("out[id] = x += in[x]; barrier(CLK_GLOBAL_MEM_FENCE);")),
}


def build(source: Callable[[int], str], size: int, place: Place) -> Command:
    path = place.scratch / "shape.cl"
    path.write_text(source(size))
    return [place.build / "bin/weftc", path, "-cl-std=CL3.0", "-o", "shape.weft"]


SHAPES = [Shape(name, base, partial(build, source)) for name, (base, source) in SOURCES.items()]
