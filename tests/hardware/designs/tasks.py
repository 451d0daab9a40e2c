"""Single work-item kernels: nests of loops, and shift registers."""

from random import Random

from .code import Code, Scope
from .design import LENGTH, PARAMETERS, Design, Launch

ENDING = (
    f"out[{LENGTH + 24}] = a; out[{LENGTH + 25}] = b ^ c * 3; "
    f"results[{LENGTH}] = x; results[{LENGTH + 1}] = y;"
)


def task(kind: str, name: str, code: Code, body: str, n: int) -> Design:
    return Design(kind, f"kernel void {name}({PARAMETERS}) {code.function(body + ENDING)}", [Launch(name)], n)


def nest(random: Random, name: str) -> Design:
    code = Code(random)
    body = code.loop(Scope()) + code.block(Scope(depth=1), random.randint(0, 2))
    return task("loop nests", name, code, body, random.choice((0, 1, 5, 9, 20)))


def unrolled(counter: str, first: int, last: int, body: str) -> str:
    test, step = ("<=", "++") if first <= last else (">=", "--")
    return (
        f"\n#pragma unroll\nfor (int {counter} = {first}; {counter} {test} {last}; {step}{counter}) {body}\n"
    )


def shift_register(random: Random, name: str) -> Design:
    code, scope = Code(random), Scope(("k",), depth=2)
    length = random.choice((3, 6, 12, 20, 45, 130, 300, 700))
    hop = random.choice((1, 1, 1, 2))
    is_real, goes_up = random.random() < 0.4, random.random() < 0.5
    kind, total, source = ("float", "x", "reals") if is_real else ("uint", "a", "words")

    def at(position: int) -> str:
        """Values enter at the highest positions."""
        return f"line[{length - 1 - position if goes_up else position}]"

    shift = (
        unrolled("s", length - 1, hop, f"line[s] = line[s - {hop}];")
        if goes_up
        else unrolled("s", 0, length - hop - 1, f"line[s] = line[s + {hop}];")
    )
    feedback = random.choice(("", f" + {at(0)}", f" + {at(0)}", f" + {at(0)} * {at(length // 3)}"))
    enter = "".join(f"{at(length - 1 - k)} = {source}[(t + {k}) & 255]{feedback};" for k in range(hop))
    step = random.choice((shift + enter, enter + shift))
    if random.random() < 0.3:
        step = f"if ({random.choice(('t & 3', 'words[t & 255] & 1'))}) {{ {step} }}"
    taps = " + ".join(at(random.randrange(length)) for _ in range(random.randint(1, 4)))
    fill = unrolled("s", 0, length - 1, f"line[s] = {random.choice(('0', 'n', '2'))};")
    refill = random.choice(("", fill))
    output = f"{'results' if is_real else 'out'}[(t + r) & 255] = {taps};"
    body = f"""{kind} line[{length}]{random.choice((" = {0};", ";" + fill))}
        for (int r = 0; r < {random.randint(1, 3)}; ++r) {{ {refill}
          for (int t = 0; t < n; ++t) {{ int k = t & 63; {step} {output}
            {code.block(scope, random.randint(0, 1))} }}
          {total} += {at(0)} + {at(length - 1)};
        }}"""
    # The statements take `n` for a small bound.
    return task(
        "shift registers",
        name,
        code,
        body.replace("t < n;", f"t < n + {length * random.choice((0, 1, 2))};"),
        11,
    )
