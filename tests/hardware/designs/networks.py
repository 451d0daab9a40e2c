"""Kernels that pass packets. No design of these can deadlock, even with a depth of one."""

from random import Random

from .code import DECLARATIONS, Code, Scope
from .design import PARAMETERS, Design, Launch

# How a packet is made of `a` and `x`, and how one is taken into them.
PACKETS = {
    "uint": ("a", "a += p;"),
    "uchar": ("(uchar)a", "a ^= p;"),
    "float": ("x", "x = p; a += 1;"),
    "uint4": ("(uint4)(a, b, c, 1)", "a += p.x ^ p.z; b += p.y;"),
    "Record": ("((Record){a, x, b, {1, c, 3}})", "a ^= p.word + p.flag + p.part[1]; x = p.real;"),
}
AUTORUN = "__attribute__((max_global_work_dim(0), autorun))"


class Network:
    def __init__(self, random: Random, name: str) -> None:
        self.random, self.name = random, name
        self.parts: list[str] = []
        self.launches: list[Launch] = []

    def channel(self, extent: str = "") -> tuple[str, str]:
        name, packet = f"{self.name}_c{len(self.parts)}", self.random.choice(list(PACKETS))
        self.parts.append(
            f"channel {packet} {name}{extent} __attribute__((depth({self.random.choice((0, 0, 2, 5, 70))})));"
        )
        return name, packet

    def read(self, channel: tuple[str, str]) -> str:
        name, packet = channel
        if self.random.random() < 0.12:
            return (
                f"{{ {packet} p; bool got = false; "
                f"while (!got) p = read_channel_nb_intel({name}, &got); {PACKETS[packet][1]} }}"
            )
        return f"{{ {packet} p = read_channel_intel({name}); {PACKETS[packet][1]} }}"

    def write(self, channel: tuple[str, str]) -> str:
        name, value = channel[0], PACKETS[channel[1]][0]
        plain = f"write_channel_intel({name}, {value});"
        forms = (
            plain,
            f"while (!write_channel_nb_intel({name}, {value})) {{}}",
            f"if (b & 2) {{ c += 5; {plain} }} else {plain}",
        )
        return self.random.choices(forms, (8, 1, 1))[0]

    def kernel(self, steps: list[str]) -> None:
        """It takes the steps 4 * n times, with random work between them."""
        name, code = f"{self.name}_k{len(self.parts)}", Code(self.random)
        scope = Scope(("t",), depth=self.random.choice((2, 3, 3)))
        body = "\n".join(step + code.block(scope, self.random.choice((0, 0, 1))) for step in steps)
        loops = self.random.choice(
            (
                "for (int t = 0; t < 4 * n; ++t) {",
                "for (int u = 0; u < 4; ++u) for (int t = 0; t < n; ++t) {",
                "for (int u = 0; u < 2 * n; ++u)\n#pragma unroll\nfor (int t = 0; t < 2; ++t) {",
            )
        )
        body = (
            f"int count = 0; {loops} a += words[t]; "
            f"{body} results[64 + count] = x; out[200 + count++] ^= a; }}"
        )
        self.parts.append(f"kernel void {name}({PARAMETERS}) {code.function(body)}")
        self.launches.append(Launch(name))

    def autorun(self, first: tuple[str, str], last: tuple[str, str]) -> None:
        """A row of copies, each of which mixes in its id."""
        copies, links = self.random.randint(1, 3), self.channel("[3]")
        before, after = (f"{links[0]}[id - 1]", links[1]), (f"{links[0]}[id]", links[1])
        body = f"""if (id == 0) {self.read(first)} else {self.read(before)}
            a = __fpga_reg(a) * {self.random.choice(("3", "(id + 2)"))} + b++;
            if (id == {copies - 1}) {{ {self.write(last)} }} else {{ {self.write(after)} }}"""
        start = DECLARATIONS.replace("words[0]", "1").replace("c = n", "c = 2").replace("reals[1]", "2")
        self.parts.append(
            f"{AUTORUN} __attribute__((num_compute_units({copies}))) "
            f"kernel void {self.name}_k{len(self.parts)}(void) {{\n"
            "int id = get_compute_id(0); "
            f"{start} {self.random.choice(('', 'while (1)', 'for (int t = 0; t < 3; ++t)'))} {{ {body} }} }}"
        )

    def edge(self) -> tuple[str, str]:
        """What its writer and its reader do."""
        first = last = self.channel()
        if self.random.random() < 0.25:
            last = self.channel()
            self.autorun(first, last)
        return self.write(first), self.read(last)


def network(random: Random, name: str) -> Design:
    built, count = Network(random, name), random.randint(2, 4)
    pairs = [(random.randrange(reader), reader) for reader in range(1, count)]
    pairs += [tuple(random.sample(range(count), 2)) for _ in range(random.randint(0, 2))]  # type: ignore[misc]
    steps: list[list[str]] = [[] for _ in range(count)]
    # All kernels take their steps in the one order of the edges.
    for writer, reader in pairs:
        for kernel, step in zip((writer, reader), built.edge(), strict=True):
            steps[kernel].append(step)
    for own in steps:
        built.kernel(own)
    random.shuffle(built.launches)
    return Design("channel graphs", "\n".join(built.parts), built.launches, random.choice((1, 3, 9)))
