"""Variants on all the facts of a program's launch, each with another schedule."""

from random import Random

from . import model as m

WIDTHS = (1, 2, 4, 8, 16, 32, 64)
SWITCHES = ("gathers", "split", "prefetch")
# Each variant has one of these, so that every program meets every kind of schedule.
KINDS = ("width=1", "along", "rows", "flat", "interchange")


def facts_of(program: m.Program, may_be_distinct: bool) -> list[str]:
    launch = program.launch

    def sizes(name: str, numbers: tuple[int, ...]) -> str:
        return f"{name}=" + "x".join(map(str, (*numbers, 1, 1)[:3]))

    facts = ["wide"] if launch.is_wide else [sizes("global", launch.global_size)]
    if launch.local_size and launch.is_uniform:
        facts.append(sizes("local", launch.local_size))
    if not any(launch.offset or ()):
        facts.append("no-offset")
    if may_be_distinct and not program.has_aliases:
        facts.append("distinct")
    for index, item in enumerate(program.parameters):
        if isinstance(item, m.Argument) and item.number.dtype.kind in "iu":
            bits = item.number.dtype.type(item.value).tobytes()
            facts.append(f"arg{index}={int.from_bytes(bits, 'little')}")
    return facts


def schedule_of(kind: str, random: Random, dimensions: int) -> list[str]:
    choices = [random.choice(("", "no-")) + name for name in SWITCHES if random.random() < 0.6]
    if kind == "width=1":
        return [kind, "loops"] if random.random() < 0.8 else [kind]
    if random.random() < 0.7:
        choices.append(f"width={random.choice(WIDTHS[1:])}")
    if kind == "along" or random.random() < 0.2:
        choices.append(f"along={random.randrange(dimensions)}")
    if kind == "rows":
        choices.append(f"rows={random.choice((2, 4, 8))}")
    return [*choices, kind] if kind in ("flat", "interchange") else choices or ["rows=1"]


def variants_of(program: m.Program, may_be_distinct: bool) -> list[str]:
    """The same for a program each time. Each keeps most of the facts."""
    facts, dimensions = facts_of(program, may_be_distinct), len(program.launch.global_size)
    random = Random(",".join(facts))
    variants = []
    for kind in KINDS:
        kept = [fact for fact in facts if fact == "wide" or random.random() < 0.8]
        variants.append(",".join(kept + schedule_of(kind, random, dimensions)))
    return sorted(set(variants))


def gpu_variant_of(program: m.Program) -> str:
    """One on most of the facts, with as large a tile as the launch's sizes allow."""
    facts, sizes = facts_of(program, may_be_distinct=True), (*program.launch.global_size, 1)
    random = Random(",".join(facts))
    along = random.randrange(len(sizes) - 1)

    def count_for(size: int) -> int:
        return random.choice([count for count in (2, 4, 8) if size % count == 0] or [1])

    choices = [f"along={along}", f"width={count_for(sizes[along])}", f"rows={count_for(sizes[along == 0])}"]
    for name, values in (("block", (32, 128, 1024)), ("unroll", (1, 2, 8))):
        if random.random() < 0.4:
            choices.append(f"{name}={random.choice(values)}")
    return ",".join([fact for fact in facts if fact == "wide" or random.random() < 0.9] + choices)
