#!/usr/bin/env python3
"""Builds a whole ECP5 design around a program's Verilog: LiteX gives it DDR3 memory and a serial port.

    scripts/setup --hardware
    weftc examples/hardware/vector_add.cl --target rtl --part=ecp5-85k --clock=50 --bus-bits=128 -o design.v
    build/hardware-tools/bin/python examples/hardware/litex_shell.py design.v

The board is LambdaConcept's ECPIX-5. No board has run the bitstream. Over the serial port, LiteX's
`litex_server` reaches the control registers at 0x80000000, and the design's address 0 at 0x40000000. There is
no processor, so the host must also initialise the DRAM, as LiteDRAM describes.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from litedram.frontend.axi import LiteDRAMAXI2Native, LiteDRAMAXIPort
from litex.soc.integration.builder import Builder
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect.axi import AXILiteInterface
from litex_boards.targets.lambdaconcept_ecpix5 import BaseSoC
from migen import ClockSignal, Instance, ResetSignal

MEGAHERTZ = 50
CONTROL_BASE, CONTROL_BYTES = 0x8000_0000, 1 << 24
PORT = re.compile(
    r"^    (input|output) (?:\[(\d+):0\] )?(m_axi|s_axil|[sm]_axis)_(ar|aw|[rwb]?)(\w+)", re.MULTILINE
)


def make_shell(verilog: Path) -> BaseSoC:
    ports = PORT.findall(verilog.read_text().rpartition("module weft_design")[2])
    widths = {f"{bus}_{channel}{name}": int(top or 0) + 1 for _, top, bus, channel, name in ports}
    soc = BaseSoC(sys_clk_freq=MEGAHERTZ * 1e6, cpu_type=None, uart_name="uartbone", l2_size=0)
    native = soc.sdram.crossbar.get_port()
    if widths.get("m_axi_rdata") != native.data_width or any(name.split("_")[1] == "axis" for name in widths):
        sys.exit(
            f"{verilog}: the shell needs a design with --bus-bits={native.data_width}, and no io channels"
        )
    memory = LiteDRAMAXIPort(data_width=native.data_width, address_width=32, id_width=widths["m_axi_arid"])
    soc.submodules += LiteDRAMAXI2Native(memory, native)
    control = AXILiteInterface(address_width=32)
    soc.bus.add_slave("weft", control, SoCRegion(origin=CONTROL_BASE, size=CONTROL_BYTES, cached=False))
    connections = {}
    for direction, _, bus, channel, name in ports:
        port = f"{bus}_{channel}{name}"
        signal = getattr(getattr(memory if bus == "m_axi" else control, channel), name)
        connections[f"{direction[0]}_{port}"] = signal[: widths[port]]
    soc.specials += Instance("weft_design", i_clk=ClockSignal(), i_rst=ResetSignal(), **connections)
    soc.platform.add_source(str(verilog), copy=True)
    return soc


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("verilog", type=Path)
    parser.add_argument("--output", type=Path, default=Path("shell"), help="the folder for all that is built")
    args = parser.parse_args()
    builder = Builder(
        make_shell(args.verilog),
        output_dir=args.output,
        compile_software=False,
        csr_csv=args.output / "csr.csv",
    )
    builder.build(build_name="shell", run=False)
    gateware = Path(builder.gateware_dir)
    # LiteX calls the tools by their plain names, and those from PyPI see only their working directory.
    (gateware / "tools").mkdir(exist_ok=True)
    for name in ("yosys", "nextpnr-ecp5", "ecppack"):
        (gateware / "tools" / name).unlink(missing_ok=True)
        (gateware / "tools" / name).symlink_to(Path(sys.executable).parent / f"yowasp-{name}")
    script = gateware / "shell.ys"
    script.write_text(script.read_text().replace(f"{gateware}/", ""))
    environment = dict(os.environ, PATH=f"{gateware / 'tools'}{os.pathsep}{os.environ['PATH']}")
    subprocess.run(["bash", "build_shell.sh"], cwd=gateware, env=environment, check=True)
    print(f"Wrote {gateware / 'shell.bit'}. No board has run it.")


if __name__ == "__main__":
    main()
