"""NDRange kernels, whose work-items exchange values through `local` memory."""

from random import Random

from .code import Code, Scope
from .design import PARAMETERS, Design, Launch

IDS = """int l = get_local_id(1) * get_local_size(0) + get_local_id(0);
int size = get_local_size(0) * get_local_size(1);
  int g = get_global_id(1) * get_global_size(0) + get_global_id(0); local uint shared[32];
  uint a = words[g], b = get_group_id(0) + 3 * get_group_id(1), c = l; float x = reals[g], y = 0.5f;"""


def nd_range(random: Random, name: str) -> Design:
    code, scope = Code(random, shares=False), Scope(("l",), depth=random.choice((1, 2, 3)))
    local = (random.choice((2, 4, 8)), random.choice((1, 1, 3)))

    def work() -> str:
        return code.block(scope, random.randint(0, 2))

    def exchange() -> str:
        other = random.choice(("size - 1 - l", "l ^ 1", "0", "a % size"))
        wait = "barrier(CLK_LOCAL_MEM_FENCE);"
        return code.choose(
            (4, lambda: f"shared[l] = a + c; {wait} b += shared[{other}]; {wait}"),
            (
                1,
                lambda: (
                    f"if (l == 0) shared[0] = 0; {wait} atomic_add(shared, a); {wait} b ^= shared[0]; {wait}"
                ),
            ),
            (
                1,
                lambda: (
                    "state[g] = a; barrier(CLK_GLOBAL_MEM_FENCE); "
                    "b += state[g ^ 1]; barrier(CLK_GLOBAL_MEM_FENCE);"
                ),
            ),
        )

    def step() -> str:
        return code.choose(
            (3, work),
            (3, exchange),
            (2, lambda: f"for (int u = 0; u < n; ++u) {{ {work()} {exchange()} a += u; }}"),
            (1.5, lambda: "for (int u = 0; u < n; ++u) x += reals[g + u] * reals[u];"),
            (1, lambda: f"if (get_group_id(0) & 1) {{ {exchange()} }}"),
            (0.7, lambda: "atomic_add(state + 250 + (a & 3), b);"),
            (0.7, lambda: "state[128 + g] += c; a ^= state[128 + (g | words[0] >> 31 >> 1)];"),
        )

    body = (
        "\n".join(step() for _ in range(random.randint(1, 3)))
        + "\nout[g] = a + b * 5 + c; results[g] = x + y;"
    )
    attributes = random.choice(
        (
            "",
            "max_work_group_size(24)",
            "reqd_work_group_size({}, {}, 1)",
            "reqd_work_group_size({}, {}, 1), num_simd_work_items(2)",
        )
    )
    source = (
        f"__attribute__(({attributes.format(*local)})) kernel "
        f"void {name}({PARAMETERS}) {code.function(body, IDS)}"
    )
    size = (local[0] * random.randint(1, 2), local[1] * random.randint(1, 2))
    return Design("NDRange kernels", source, [Launch(name, size, local)], random.choice((0, 1, 4)))
