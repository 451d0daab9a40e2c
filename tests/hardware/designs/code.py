"""Random statements and expressions with one defined result. All NaNs count as one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from .design import LENGTH

WORDS = ("a", "b", "c")
REALS = ("x", "y")
DECLARATIONS = "uint a = words[0], b = 7, c = n; float x = reals[1], y = 0.5f;"


@dataclass(frozen=True)
class Scope:
    """`counters` are below 64. Without `shares`, the code leaves alone what other work-items might use."""

    counters: tuple[str, ...] = ()
    depth: int = 0
    may_jump: bool = False
    is_unrolled: bool = False


@dataclass
class Code:
    random: Random
    shares: bool = True
    declarations: dict[str, str] = field(default_factory=dict)
    names: int = 0

    def choose(self, *options: tuple[float, Callable[[], str]]) -> str:
        weights, makers = zip(*options, strict=True)
        return str(self.random.choices(makers, weights)[0]())

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def array(self) -> str:
        """One of a few on-chip arrays, declared at its first use."""
        name, length = self.random.choice((("small", 4), ("large", 64)))
        fill = f"for (int i = 0; i < {length}; ++i) {name}[i] = i * 3;"
        self.declarations.setdefault(
            name, f"{self.random.choice(('uint', 'ushort'))} {name}[{length}]; {fill}"
        )
        return name

    def index(self, scope: Scope, length: int = LENGTH) -> str:
        pick = self.random
        if scope.counters and length == LENGTH and pick.random() < 0.65:
            return f"{pick.choice(('', '', '2 * ', '3 * '))}{scope.counters[-1]} + {pick.randrange(5)}"
        if scope.counters and pick.random() < 0.5:
            return f"({' + '.join(scope.counters)} + {pick.randrange(4)}) & {length - 1}"
        return pick.choice((f"{pick.choice(WORDS)} & {length - 1}", str(pick.randrange(length))))

    def element(self, scope: Scope) -> str:
        if self.random.random() < 0.3:
            self.declarations["grid"] = "uint grid[2][8][3] = {{{1, 2}}};"
            last = self.random.choice((0, 1, 2, 2, f"{self.random.choice(WORDS)} % 3"))
            return f"grid[{self.index(scope, 2)}][{self.index(scope, 8)}][{last}]"
        name = self.array()
        return f"{name}[{self.index(scope, 4 if name == 'small' else 64)}]"

    def word(self, scope: Scope, size: int = 2) -> str:
        pick = self.random
        if size == 0:
            return self.choose(
                (5, lambda: pick.choice(WORDS)),
                (2, lambda: f"{pick.choice((1, 3, 8, 255, pick.getrandbits(32)))}u"),
                (2 * bool(scope.counters), lambda: f"(uint){pick.choice(scope.counters)}"),
                (1, lambda: f"words[{self.index(scope)}]"),
                (0.3, lambda: f"(uint)bytes[{self.index(scope)}]"),
                (0.5 * self.shares, lambda: f"state[{self.index(scope)}]"),
                (0.7, lambda: f"(uint){self.element(scope)}"),
                (0.2, lambda: f"(uint)table[{self.index(scope, 16)}]"),
            )

        def part() -> str:
            return self.word(scope, pick.randrange(size))

        narrow = pick.choice(("char", "short", "uchar", "int"))
        return self.choose(
            (8, lambda: f"({part()} {pick.choice('++-^|&*')} {part()})"),
            (1.5, lambda: f"({part()} {pick.choice(('<<', '>>'))} {part()})"),
            (0.5, lambda: f"(uint)(({narrow}){part()} >> {part()})"),
            (0.5, lambda: f"(uint)((short){part()} * (char){part()})"),
            (0.4, lambda: f"(uint)(({narrow}){part()} {pick.choice('/%')} {pick.choice((3, 8, 10, -7))})"),
            (0.2, lambda: f"({part()} {pick.choice('/%')} ({part()} | 1))"),
            (0.1, lambda: f"(uint)((short){part()} {pick.choice('/%')} ((char){part()} | 1))"),
            (1, lambda: f"({self.condition(scope)} ? {part()} : {part()})"),
            (
                1,
                lambda: (
                    f"{pick.choice(('min', 'max', 'rotate', 'mul_hi', 'add_sat', 'abs_diff'))}({part()}, "
                    f"{part()})"
                ),
            ),
            (0.3, lambda: f"(uint){pick.choice(('min', 'mul_hi', 'sub_sat'))}((int){part()}, (int){part()})"),
            (0.4, lambda: f"{pick.choice(('clz', 'popcount', '~', '-'))}({part()})"),
            (0.6, lambda: f"__fpga_reg({part()})"),
            (0.2, lambda: f"(uint)((upsample({part()}, {part()}) * {part()} + 5) >> {pick.randrange(40)})"),
            (0.3, lambda: f"(uint)convert_{narrow}_sat({pick.choice(REALS)})"),
        )

    def real(self, scope: Scope, size: int = 1) -> str:
        pick = self.random
        if size == 0:
            return self.choose(
                (4, lambda: pick.choice(REALS)),
                (1, lambda: pick.choice(("0.75f", "-3.0f", "1e-38f"))),
                (3, lambda: f"reals[{self.index(scope)}]"),
                (0.7, lambda: f"(float)({pick.choice(('int', 'uint', 'char'))}){pick.choice(WORDS)}"),
            )

        def part() -> str:
            return self.real(scope, size - 1)

        return self.choose(
            (6, lambda: f"({part()} {pick.choice('++-*')} {part()})"),
            (2, lambda: f"({part()} * {part()} + {part()})"),
            (0.4, lambda: f"({part()} / {part()})"),
            (1, lambda: f"{pick.choice(('sqrt', 'floor', 'rint', 'round', 'fabs', '-'))}({part()})"),
            (0.5, lambda: f"({self.condition(scope)} ? {part()} : {part()})"),
            (0.3, lambda: f"(float)((double){part()} {pick.choice('+*')} 0.1)"),
            (0.3, lambda: f"(float)((half){part()} {pick.choice('+*')} (half){part()})"),
            (0.3, lambda: f"__fpga_reg({part()})"),
        )

    def condition(self, scope: Scope) -> str:
        pick = self.random
        relation = pick.choice(("<", ">=", "!="))
        return self.choose(
            (4, lambda: f"({self.word(scope, 0)} & {pick.choice((1, 2, 6))})"),
            (2, lambda: f"({self.word(scope, 0)} {relation} {self.word(scope, 0)})"),
            (2 * bool(scope.counters), lambda: f"({pick.choice(scope.counters)} {relation} n - 2)"),
            (0.5, lambda: f"({pick.choice(REALS)} {relation} {self.real(scope, 0)})"),
        )

    def loop(self, scope: Scope) -> str:
        pick, counter = self.random, self.name("i")
        is_unrolled = pick.random() < 0.25
        inner = Scope(
            (*scope.counters, counter), scope.depth + 1, not is_unrolled, is_unrolled or scope.is_unrolled
        )
        if is_unrolled:
            return (
                f"\n#pragma unroll\nfor (int {counter} = 0; "
                f"{counter} < {pick.randint(2, 4)}; ++{counter}) {self.block(inner, 1)}"
            )
        bounds = [
            "n",
            "n",
            pick.randint(1, 12),
            "n >> 2",
            *scope.counters,
            f"(int)(words[{self.index(scope)}] & 7)",
        ]
        last, body = self.name("end"), self.block(inner, pick.randint(1, 3))
        pragma = pick.choices(
            ("", "unroll 2", "ii 3", "loop_coalesce", "disable_loop_pipelining"), (20, 2, 1, 2, 0.5)
        )[0]
        start = f"\n#pragma {pragma}\n" if pragma else ""
        return (
            f"{{ int {last} = {pick.choice(bounds)};{start} for (int {counter} = 0; "
            f"{counter} < {last}; ++{counter}) {body} }}"
        )

    def store(self, scope: Scope) -> str:
        pick, width = self.random, self.random.choice((2, 3, 4, 16))
        source = pick.choice(("words", "words", "state"))
        return self.choose(
            (3, lambda: f"out[{self.index(scope)}] = {self.word(scope)};"),
            (2, lambda: f"state[{self.index(scope)}] {pick.choice(('=', '+='))} {self.word(scope, 1)};"),
            (1, lambda: f"results[{self.index(scope)}] = {self.real(scope)};"),
            (0.6, lambda: f"((global uchar*)out)[{self.index(scope)}] = {self.word(scope, 1)};"),
            (
                0.6,
                lambda: (
                    f"vstore{width}(vload{width}(0, {source} + ({self.index(scope)})) + a, "
                    f"0, out + ({self.index(scope)}));"
                ),
            ),
            (
                0.2,
                lambda: (
                    f"((global Record*)out)[{self.index(scope, 16)}].part[1] "
                    "= ((global Record*)words)[b & 15].flag;"
                ),
            ),
            (
                0.3,
                lambda: (
                    f"c ^= atomic_{pick.choice(('add', 'max', 'xchg', 'and'))}"
                    f"(state + ({self.index(scope)}), b);"
                ),
            ),
        )

    def statement(self, scope: Scope) -> str:
        pick = self.random
        inner = replace(scope, depth=scope.depth + 1)
        may_nest = scope.depth < 3
        return self.choose(
            (5, lambda: f"{pick.choice(WORDS)} {pick.choice(('=', '+=', '+=', '^='))} {self.word(scope)};"),
            (1.2, lambda: f"{pick.choice(REALS)} {pick.choice(('=', '=', '+='))} {self.real(scope)};"),
            (1.5, lambda: f"{self.element(scope)} = {self.word(scope, 1)};"),
            (3 * self.shares, lambda: self.store(scope)),
            (1.5 * may_nest, lambda: f"if {self.condition(scope)} {self.block(inner, 1)}"),
            (
                0.8 * may_nest,
                lambda: f"if {self.condition(scope)} {self.block(inner, 1)} else {self.block(inner, 1)}",
            ),
            (
                0.15 * may_nest,
                lambda: (
                    f"switch (a & 3) {{ case 0: {self.block(inner, 1)} case 2: "
                    "b += 9; break; default: c ^= 1; }"
                ),
            ),
            (3 * may_nest * (not scope.is_unrolled), lambda: self.loop(scope)),
            (
                0.6 * scope.may_jump,
                lambda: f"if {self.condition(scope)} {pick.choice(('break', 'continue'))};",
            ),
        )

    def block(self, scope: Scope, count: int) -> str:
        return "{\n" + "\n".join(self.statement(scope) for _ in range(count)) + "\n}"

    def function(self, body: str, start: str = DECLARATIONS) -> str:
        return "\n".join(("{", start, *self.declarations.values(), body, "}\n"))
