"""Drives a design in Icarus Verilog, whose values may be unknown, through other people's models of its buses.

Run as a program, this builds the design, and has cocotb import this file as its test.
"""

import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext import avalon, axi

SOURCE = """
channel uint in __attribute__((io("in")));
channel uint out __attribute__((io("out")));
kernel void k(global const uint* restrict from, global uint* restrict to,
              global uint* restrict total, int n) {
  for (int i = 0; i < n; ++i) {
    uint3 three = vload3(i, from + 1);
    vstore3(three + read_channel_intel(in), i, to + 1);
    write_channel_intel(out, three.y);
  }
  atomic_add(total, n);
}
"""
# The buffers cross boundaries of 4 KiB.
FROM, TO, TOTAL, COUNT = 0x0F00, 0x2F80, 0x5000, 200
BLOCK, ARGUMENTS, START, DONE = 0x2000, 0x100, 1, 2


def pauses():
    while True:
        yield random.random() < 0.3


def packed(words):
    return struct.pack(f"<{len(words)}I", *words)


def attach_memory(dut):
    if os.environ["BUS"] == "avalon":
        memory = axi.memory.Memory(size=1 << 16)
        avalon.AvalonMMMemoryBFM(
            avalon.AvalonMMBus.from_prefix(dut, "avm"), dut.clk, dut.rst, memory=memory, randomize=True
        ).start()
        return memory
    memory = axi.AxiRam(axi.AxiBus.from_prefix(dut, "m_axi"), dut.clk, dut.rst, size=1 << 16)
    reads, writes = memory.read_if, memory.write_if
    for channel in (reads.ar_channel, reads.r_channel, writes.aw_channel, writes.w_channel, writes.b_channel):
        channel.set_pause_generator(pauses())
    for channel, fields in (("ar", "id addr len"), ("aw", "id addr len"), ("w", "data strb last")):
        cocotb.start_soon(check_offers_stand(dut, f"m_axi_{channel}", fields.split()))
    return memory


async def check_offers_stand(dut, prefix, fields):
    waiting = None
    while True:
        await RisingEdge(dut.clk)
        offer = [str(getattr(dut, prefix + name).value) for name in ("valid", *fields)]
        assert waiting in (None, offer), f"{prefix} changed before it was taken"
        waiting = offer if offer[0] == "1" and str(getattr(dut, prefix + "ready").value) == "0" else None


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def launch(dut):
    dut.rst.value = 1
    Clock(dut.clk, 10, "ns").start()
    await ClockCycles(dut.clk, 2)
    memory = attach_memory(dut)
    control = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
    source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis_in"), dut.clk, dut.rst)
    sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "m_axis_out"), dut.clk, dut.rst)
    for channel in (
        source,
        sink,
        control.write_if.w_channel,
        control.write_if.b_channel,
        control.read_if.r_channel,
    ):
        channel.set_pause_generator(pauses())
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0

    words, added = ([random.getrandbits(30) for _ in range(count)] for count in (3 * COUNT + 1, COUNT))
    memory.write(FROM, packed(words))
    memory.write(TOTAL, packed([5]))
    await source.send(packed(added))
    assert (await control.read(0, 4)).data == b"WEFT"
    for index, value in enumerate((FROM, TO, TOTAL, COUNT)):
        await control.write_dword(BLOCK + ARGUMENTS + 8 * index, value)
    await control.write_dword(BLOCK, START)
    while await control.read_dword(BLOCK) != DONE:
        await ClockCycles(dut.clk, 50)

    sums = [word + added[index // 3] for index, word in enumerate(words[1:])]
    assert memory.read(TO, 4 * len(sums) + 8) == packed([0, *sums, 0])
    assert memory.read(TOTAL, 4) == packed([5 + COUNT])
    assert bytes(sink.read_nowait()) == packed(words[2::3])


def main():
    for bus, options in (("axi", []), ("avalon", ["--avalon"])):
        with tempfile.TemporaryDirectory() as folder:
            design = Path(folder, "design.v")
            subprocess.run(
                ["weftc", "-", "--target=rtl", "--bus-bits=128", *options, "-o", design],
                input=SOURCE,
                text=True,
                check=True,
            )
            runner = get_runner("icarus")
            runner.build(sources=[design], hdl_toplevel="weft_design", build_dir=folder)
            environment = {"BUS": bus, "COCOTB_LOG_LEVEL": "ERROR"}
            if get_results(
                runner.test(Path(__file__).stem, "weft_design", seed=1, extra_env=environment)
            ) != (1, 0):
                sys.exit(f"the design fails on {bus}")


if __name__ == "__main__":
    main()
