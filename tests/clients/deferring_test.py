"""Kernels that are optimised only once they are launched. Each scenario is a new process."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl

COUNT = 1024
DEPTH = 0x10BD
SRGB = (cl.channel_order.sRGBA, cl.channel_order.sBGRA)
SOURCE = """
kernel void tiny(global int* x) { x[get_global_id(0)] += 1; }
kernel void turn(global int* x) {
  local int all[256];
  size_t n = get_local_size(0), me = get_local_id(0);
  all[me] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < x[get_global_id(0)] % 2 + 1; ++i) x[get_global_id(0)] = all[n - 1 - me];
}
kernel void halve(global float* x) { x[get_global_id(0)] /= 2; }
kernel void unused(global int* x) { for (int i = 0; i < *x; ++i) x[i + 1] *= 3; }
"""
IMAGES = """
__attribute__((noinline)) COLOUR fetch(read_only image2d_t from, float2 at) {
  const sampler_t blending = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  return READ(from, blending, at);
}
kernel void shift(write_only image2d_t to, read_only image2d_t from, read_only image2d_t other) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 near = convert_float2(at) - 0.25f;
  WRITE(to, at, READ(from, at).wzyx + fetch(from, near) - fetch(other, near.yx));
}
"""


class Session:
    def __init__(self, options: str = "") -> None:
        context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(context)
        stored = Path("stored.weft")
        if "WEFT_COMPILER" in os.environ:
            self.program = cl.Program(context, context.devices, [stored.read_bytes()]).build()
        else:
            self.program = cl.Program(context, SOURCE).build(options, cache_dir=False)
            stored.write_bytes(self.program.binaries[0])
        self.kernels = {kernel.function_name: kernel for kernel in self.program.all_kernels()}

    def run(self, name: str, values: np.ndarray, group: int) -> np.ndarray:
        buffer = cl.Buffer(self.queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
        self.kernels[name](self.queue, values.shape, (group,), buffer)
        result = np.empty_like(values)
        cl.enqueue_copy(self.queue, result, buffer)
        return result

    def turn(self, group: int) -> None:
        values = np.arange(COUNT, dtype=np.int32)
        np.testing.assert_array_equal(
            self.run("turn", values, group), values.reshape(-1, group)[:, ::-1].ravel()
        )


def usual() -> None:
    session = Session()
    np.testing.assert_array_equal(session.run("tiny", np.arange(8, dtype=np.int32), 8), np.arange(1, 9))
    session.turn(64)


def changing() -> None:
    session = Session()
    for group in (64, 32, 64, 16, 256):
        session.turn(group)


def relaxed() -> None:
    halves = Session("-cl-fast-relaxed-math").run("halve", np.full(8, 3, np.float32), 8)
    np.testing.assert_array_equal(halves, 1.5)


def asking() -> None:
    session = Session()
    multiple = cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    print(session.kernels["halve"].get_work_group_info(multiple, session.queue.device))


def shift(context: cl.Context, formats: list[cl.ImageFormat], tag: int) -> None:
    """Prints a hash of the results for each format. `tag` makes the program a new one."""
    queue = cl.CommandQueue(context)
    name = cl.channel_type.to_string(formats[0].channel_data_type)
    colour, suffix = {"SIGNED": ("int4", "i"), "UNSIGNED": ("uint4", "ui")}.get(
        name.split("_")[0], ("float4", "f")
    )
    options = f"-DCOLOUR={colour} -DREAD=read_image{suffix} -DWRITE=write_image{suffix}"
    kernel = cl.Program(context, f"{IMAGES}constant int tag = {tag};").build(options, cache_dir=False).shift
    # No float or half in these bytes is a NaN.
    texels = np.random.default_rng(1).integers(0, 256, 70 * 9 * 16, np.uint8) & 0xBF
    for one in formats:
        others = cl.ImageFormat(cl.channel_order.RG, cl.channel_type.FLOAT)
        to, source, other = (
            cl.Image(context, cl.mem_flags.COPY_HOST_PTR, own, (70, 9), hostbuf=texels)
            for own in (others if one.channel_order in SRGB else one, one, others)
        )
        kernel(queue, (70, 9), None, to, source, other)
        result = np.zeros_like(texels)
        cl.enqueue_copy(queue, result, to, origin=(0, 0), region=(70, 9))
        print(hashlib.sha256(result.tobytes()).hexdigest())


def formats() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
    known = cl.get_supported_image_formats(context, cl.mem_flags.READ_ONLY, cl.mem_object_type.IMAGE2D)
    for index, one in enumerate(one for one in known if one.channel_order != DEPTH):
        shift(context, [one], 0 if os.environ["WEFT_DEFER"] == "0" else index)


def planes() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
    orders = (getattr(cl.channel_order, name) for name in ("R", "RG", "R", "RGBA"))
    shift(context, [cl.ImageFormat(order, cl.channel_type.UNORM_INT8) for order in orders], 0)


class Deferring(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def play(self, scenario: str, **variables: str) -> list[tuple[str, str]]:
        """The kernels and facts of the variants that a compiler has built."""
        trace = self.folder / "trace.json"
        own = {"WEFT_CACHE_DIR": str(self.folder / "cache"), "WEFT_TRACE": str(trace), "WEFT_DEFER": "1"}
        command = [sys.executable, __file__, scenario]
        environment = os.environ | own | variables
        self.said = subprocess.check_output(command, env=environment, cwd=self.folder, text=True, timeout=100)
        lines = trace.read_text().splitlines()
        builds = [json.loads(line.rstrip(","))["args"] for line in lines if '"cat":"build"' in line]
        self.misses = [build for build in builds if build.get("cache") == "miss"]
        return [(build["kernels"], build["variant"]) for build in self.misses if "variant" in build]

    def test_only_a_launch_that_is_worth_it_builds_and_only_once(self) -> None:
        self.assertEqual(self.play("usual"), [("turn", "local=64x1x1,distinct")])
        self.play("usual", WEFT_DEFER="")
        self.assertEqual(self.misses, [])

    def test_a_small_program_is_optimised_at_once(self) -> None:
        self.assertEqual(self.play("usual", WEFT_DEFER=""), [])

    def test_changing_facts_end_in_general_code(self) -> None:
        variants = [variant for _, variant in self.play("changing")]
        self.assertEqual(variants, ["local=64x1x1,distinct", "local=32x1x1,distinct", "general"])

    def test_relaxed_maths_never_runs_the_quick_code(self) -> None:
        self.assertEqual(self.play("relaxed"), [("halve", "general")])

    def test_queries_have_the_answers_of_the_optimised_code(self) -> None:
        self.play("asking")
        deferred = self.said
        self.play("asking", WEFT_DEFER="0")
        self.assertEqual(deferred, self.said)
        self.assertGreater(int(deferred), 1)

    def test_code_for_a_format_gives_the_bits_of_general_code(self) -> None:
        variants = {variant for _, variant in self.play("formats", WEFT_DEFER="")}
        specialised = self.said
        self.assertIn("arg0=BGRA:SNORM_INT8,arg1=BGRA:SNORM_INT8,arg2=RG:FLOAT", variants)
        self.assertEqual(len(variants), len(specialised.split()))
        self.assertEqual(self.play("formats", WEFT_DEFER="0"), [])
        self.assertEqual(specialised, self.said)

    def test_changing_formats_end_in_general_code(self) -> None:
        variants = [variant.split(",")[0] for _, variant in self.play("planes", WEFT_DEFER="")]
        self.assertEqual(variants, ["arg0=R:UNORM_INT8", "arg0=RG:UNORM_INT8", "general"])
        specialised = self.said
        self.play("planes", WEFT_DEFER="0")
        self.assertEqual(specialised, self.said)

    def test_the_binary_runs_without_a_compiler(self) -> None:
        self.play("relaxed")
        self.play("changing", WEFT_COMPILER="/absent", WEFT_CACHE_DIR=str(self.folder / "empty"))
        self.assertTrue(all(build["result"] != "success" for build in self.misses))


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in ("usual", "changing", "relaxed", "asking", "formats", "planes"):
        globals()[sys.argv[1]]()
    else:
        unittest.main()
