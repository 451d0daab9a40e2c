"""Tests of the generator's own safeguards. They need no OpenCL platform."""

import sys
import unittest
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from kernelgen import model as m
from kernelgen.arithmetic import UndefinedError
from kernelgen.datatypes import INT, ULONG, ArrayOf
from kernelgen.evaluation import Buffer, evaluate
from kernelgen.generation import generate
from kernelgen.printing import source
from kernelgen.reducing import is_valid, reduce
from kernelgen.running import difference

GID, LID = (m.cast(m.WorkItem(ULONG, query, 0), INT) for query in ("global_id", "local_id"))
OUT = m.Object(ArrayOf(INT, 16), "out", "global", is_argument=True)
TILE = m.Object(ArrayOf(INT, 4), "tile", "local")
FILL = m.Assign(m.at(TILE, LID), GID)
MIRROR = m.Assign(m.at(OUT, GID), m.at(TILE, m.op("^", LID, 3)))


def kernel(*body: m.Statement) -> m.Program:
    return m.Program(body, (), m.Launch((8,), (4,), None))


class Evaluation(unittest.TestCase):
    def test_exchange_gives_a_buffer_cut_to_its_last_used_element(self) -> None:
        result = evaluate(kernel(FILL, m.Barrier(), MIRROR))["out"].after
        self.assertEqual(result.tolist(), [3, 2, 1, 0, 7, 6, 5, 4])

    def test_undefined_programs_are_rejected(self) -> None:
        own = m.at(OUT, GID)
        for reason, program in (
            ("data race", kernel(FILL, MIRROR)),
            ("data race", kernel(m.Assign(m.at(OUT, LID), GID))),
            ("undefined memory", kernel(MIRROR)),
            ("part of a group", kernel(m.If(m.op("<", LID, 2), (m.Barrier(),)))),
            ("out of bounds", kernel(m.Assign(m.at(OUT, m.op("-", GID, 1)), GID))),
            ("division by zero", kernel(m.Assign(own, m.op("/", GID, LID)))),
            ("signed overflow", kernel(m.Assign(own, m.op("*", GID, 1 << 30)))),
            ("too many steps", kernel(m.Loop("while", m.op("==", LID, 0), ()))),
        ):
            with self.subTest(reason), self.assertRaisesRegex(UndefinedError, reason):
                evaluate(program)


class Comparison(unittest.TestCase):
    def test_nans_are_alike_but_zeros_are_not(self) -> None:
        want = np.array([np.nan, 0.0], np.float32)
        self.assertIsNone(difference("out", np.array([-np.nan, 0.0], np.float32), Buffer(want, want)))
        self.assertIsNotNone(difference("out", np.array([np.nan, -0.0], np.float32), Buffer(want, want)))


class Generation(unittest.TestCase):
    def test_a_seed_names_one_kernel(self) -> None:
        self.assertEqual(source(generate(7)[0]), source(generate(7)[0]))

    def test_every_kind_of_node_is_generated(self) -> None:
        seen = {type(node) for seed in range(100) for node in generate(seed)[0].nodes}
        self.assertEqual({*m.Expr.__subclasses__(), *m.Statement.__subclasses__()} - seen, set())


class Reduction(unittest.TestCase):
    def test_only_the_cause_is_left(self) -> None:
        def fails(program: m.Program) -> bool:
            return any(isinstance(node, m.Atomic) for node in program.nodes)

        programs = (generate(seed)[0] for seed in range(100))
        program = next(one for one in programs if any(isinstance(node, m.Atomic) for node in one.body))
        *_, smallest = reduce(program, fails)
        self.assertEqual([type(node) for node in smallest.body], [m.Atomic])
        self.assertEqual(set(smallest.launch.global_size), {1})

    def test_a_jump_needs_its_target(self) -> None:
        program = kernel(m.Jump("break"))
        self.assertFalse(is_valid(program))
        self.assertTrue(is_valid(replace(program, body=(m.Loop("while", LID, program.body),))))


if __name__ == "__main__":
    unittest.main()
