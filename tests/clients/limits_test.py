"""Past each limit comes a refusal that names it, and the application goes on."""

import os
import subprocess
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pyopencl as cl
from capped import (
    ENDLESS,
    ENTRIES,
    CappedTest,
    build,
    cap,
    doubling_macro,
    fails,
    launch,
    main,
    open_queue,
    storing,
    works,
)


def call_tree(levels: int) -> str:
    functions = [f"int f{n + 1}(int x) {{ return f{n}(x) ^ f{n}(x + {n}); }}" for n in range(levels)]
    kernel = f"kernel void k(global int* p) {{ *p = f{levels}(*p); }}"
    return "\n".join(["int f0(int x) { return x * x; }", *functions, kernel])


def in_kernel(body: str) -> str:
    return f"kernel void k(global int* p) {{ int x = *p; {body} }}"


def chain(terms: int) -> str:
    return in_kernel("*p = " + "x + " * terms + "x;")


def private_array(count: int, between: str = "", attribute: str = "") -> str:
    return f"""{attribute} kernel void k(global int* p, int last) {{
        int a[{count}];
        for (int i = 0; i <= last; ++i) a[i] = i + get_global_id(0);
        {between}
        p[get_global_id(0)] = a[last - get_global_id(0) % 2] - last;
    }}"""


def refuse_in_the_runtime() -> None:
    """A warm worker gives way to one with the new limit, and a build works after each refusal."""
    queue = open_queue()
    for number, (variable, value, source) in enumerate(
        [
            ("WEFT_MAX_TOKENS", "100000", ENDLESS),
            ("WEFT_MAX_BUILD_MIB", "300", "#define D(x) x x\n" + "D(" * 40 + "1" + ")" * 40),
            ("WEFT_MAX_STACK_MIB", "1", chain(20000)),
            ("WEFT_MAX_SOURCE_MIB", "1", " " * (2 << 20)),
            ("WEFT_MAX_BUILD_SECONDS", "1", ENDLESS),
        ]
    ):
        os.environ["WEFT_MAX_TOKENS"] = "2000000000"
        os.environ[variable] = value
        fails(partial(build, queue, source), "BUILD_PROGRAM_FAILURE", f"limit of {value} ", variable)
        del os.environ[variable]
        works(queue, number)


def use_a_megabyte_of_private_memory() -> None:
    count = 1 << 18
    results = []

    def compute(queue: cl.CommandQueue, between: str) -> None:
        results.append(
            launch(queue, build(queue, private_array(count, between)), 32, 16, np.int32(count - 1))
        )

    # A thread that waits for a launch runs it.
    threading.stack_size(256 << 10)
    for device in (0, 1):
        for between in ("", "barrier(CLK_LOCAL_MEM_FENCE);"):
            thread = threading.Thread(target=compute, args=(open_queue(device), between))
            thread.start()
            thread.join()
    queue = open_queue(1)
    # A channel makes the kernel a fibre.
    fibre = "write_channel_intel(c, 1); read_channel_intel(c);"
    source = "#pragma OPENCL EXTENSION cl_intel_channels : enable\nchannel int c;\n" + private_array(
        count, fibre
    )
    results.append(launch(queue, build(queue, source), 32, 16, np.int32(count - 1)))
    assert results == [[item - item % 2 for item in range(32)]] * 5


def refuse_local_memory() -> None:
    queue = open_queue()
    most = queue.device.local_mem_size
    assert most == 2 << 20
    program = build(queue, "kernel void k(global int* p, local int* l, int i) { l[i] = 7; *p = l[i]; }")
    assert launch(queue, program, 1, 1, cl.LocalMemory(most), np.int32(most // 4 - 1)) == [7]
    for size in (most + 1, 1 << 40, (1 << 64) - 1):
        fails(partial(launch, queue, program, 1, 1, cl.LocalMemory(size), np.int32(0)), "OUT_OF_RESOURCES")
    program = build(
        queue, in_kernel("local int l[1 << 24]; l[x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *p = l[1];")
    )
    fails(partial(launch, queue, program, 1, 1), "OUT_OF_RESOURCES")


def fill_the_cache() -> None:
    queue = open_queue()
    cache = Path(os.environ["WEFT_CACHE_DIR"])
    works(queue, 0)
    (kept,) = cache.glob(ENTRIES)
    inode = kept.stat().st_ino
    (cache / "notes").write_text("not Weft's")
    for number in range(1, 13):
        # The table is in the entry, in the library and in the source.
        table = f'constant char t[] = "{"x" * 50000}"; kernel void other(global char* p) {{ *p = t[*p]; }}'
        works(queue, number, table, "-g")
        assert kept.stat().st_ino == inode
        works(queue, 0)
        assert sum(path.stat().st_size for path in cache.rglob("*") if path.is_file()) <= 1 << 20
    assert all(0 < len(list((cache / part).iterdir())) < 12 for part in ("code", "source"))
    assert (cache / "notes").exists()


class Limits(CappedTest):
    def weftc(self, source: str, *options: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [os.environ["WEFTC"], *(options if "/dev/zero" in options else ("-", *options))],
            input=source,
            env=os.environ | variables,
            cwd=self.folder,
            preexec_fn=cap,
            capture_output=True,
            text=True,
            check=False,
        )

    def refused(self, text: str, source: str, *options: str, **variables: str) -> None:
        result = self.weftc(source, *options, **variables)
        self.assertEqual(result.returncode, 1, result.stderr[-1000:])
        self.assertIn(text, result.stderr)

    def accepted(self, source: str, *options: str, **variables: str) -> None:
        result = self.weftc(source, *options, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_the_runtime_survives_refusals(self) -> None:
        self.play(refuse_in_the_runtime)

    def test_time(self) -> None:
        self.refused(
            "WEFT_MAX_BUILD_SECONDS", ENDLESS, WEFT_MAX_BUILD_SECONDS="1", WEFT_MAX_TOKENS="2000000000"
        )

    def test_memory(self) -> None:
        self.refused("300 MiB (WEFT_MAX_BUILD_MIB)", "", "/dev/zero", WEFT_MAX_BUILD_MIB="300")

    def test_macros_that_explode(self) -> None:
        for source in (
            ENDLESS,
            doubling_macro("x++;") + in_kernel("M"),
            doubling_macro("") + "M",
            doubling_macro("1") + "#define SAME(x) x\nSAME(M)",
            "#define D(x) x x\n" + "D(" * 40 + "1" + ")" * 40,
        ):
            self.refused("100000 tokens (WEFT_MAX_TOKENS) at <stdin>:", source, WEFT_MAX_TOKENS="100000")
        self.accepted(doubling_macro("x++;", 8) + in_kernel("M"), WEFT_MAX_TOKENS="100000")

    def test_headers_count_as_source(self) -> None:
        for name in "ab":
            (self.folder / name).write_text(" " * 600000)
        self.accepted('#include "a"\n#include "a"\n#include "/dev/null"', WEFT_MAX_SOURCE_MIB="1")
        self.refused("WEFT_MAX_SOURCE_MIB", '#include "a"\n#include "b"', WEFT_MAX_SOURCE_MIB="1")

    def test_headers_without_an_end(self) -> None:
        os.mkfifo(self.folder / "fifo")
        for name in ("fifo", "/dev/zero"):
            self.refused("not a regular file", f'#include "{name}"')
        (self.folder / "self").write_text('#include "self"\n' * 2)
        self.refused("nested too deeply", '#include "self"')

    def test_nesting(self) -> None:
        for opening, closing in ("()", "{}"):
            self.accepted(
                in_kernel(opening * 2000 + "x++" + (closing if closing == ")" else ";}") * 2000 + ";")
            )
            self.refused("WEFT_MAX_NESTING", in_kernel(opening * 100000 + "x" + closing * 100000 + ";"))
        template = "template <int N> struct S { enum { v = S<N + 1>::v }; }; constant int x = S<0>::v;"
        self.refused("WEFT_MAX_NESTING", template, "-cl-std=CLC++", WEFT_MAX_NESTING="100")

    def test_chains(self) -> None:
        self.accepted(chain(10000), "-c")
        self.refused("WEFT_MAX_STACK_MIB", in_kernel("*p = " + "~" * 2000000 + "x;"))
        self.refused(
            "WEFT_MAX_STACK_MIB", in_kernel("if (x) x++; else " * 20000 + ";"), WEFT_MAX_STACK_MIB="1"
        )

    def test_call_trees(self) -> None:
        self.accepted(call_tree(6))
        for target in ("host", "nvptx"):
            self.accepted(call_tree(80), f"--target={target}")
            waiting = call_tree(80).replace("return x * x", "barrier(CLK_LOCAL_MEM_FENCE); return x * x")
            self.refused("WEFT_MAX_INSTRUCTIONS", waiting, f"--target={target}")
        self.refused("WEFT_MAX_INSTRUCTIONS", call_tree(6), WEFT_MAX_INSTRUCTIONS="100")

    def test_huge_variables(self) -> None:
        self.refused("WEFT_MAX_VARIABLES_MIB", "constant int t[1L << 30] = {1};" + in_kernel("*p = t[x];"))
        self.refused("WEFT_MAX_VARIABLES_MIB", in_kernel("local char l[1L << 60]; l[x] = 1; *p = l[1];"))

    def test_huge_private_arrays(self) -> None:
        self.refused("WEFT_MAX_PRIVATE_MIB", private_array(1 << 58))
        pair = in_kernel("int a[3 << 20], b[3 << 20]; a[x] = b[x] = 1; *p = a[p[1]] + b[p[2]];")
        self.refused("for each work-item, which exceeds the limit of 16 MiB (WEFT_MAX_PRIVATE_MIB)", pair)
        self.accepted(pair, WEFT_MAX_PRIVATE_MIB="32")
        group = "__attribute__((reqd_work_group_size(1024, 1, 1)))"
        self.refused("for each work-group", private_array(3 << 20, "barrier(CLK_LOCAL_MEM_FENCE);", group))

    def test_a_megabyte_of_private_memory_works(self) -> None:
        self.play(use_a_megabyte_of_private_memory)

    def test_local_memory(self) -> None:
        self.play(refuse_local_memory, WEFT_MAX_LOCAL_KIB="2048")

    def test_the_cache_is_bounded_and_keeps_what_is_used(self) -> None:
        self.play(fill_the_cache, WEFT_MAX_CACHE_MIB="1")

    def test_a_setting_that_is_no_number_leaves_the_default(self) -> None:
        self.accepted(
            storing(1), WEFT_MAX_TOKENS="1e9", WEFT_MAX_BUILD_MIB="-1", WEFT_MAX_SOURCE_MIB="9" * 30
        )


if __name__ == "__main__":
    main()
