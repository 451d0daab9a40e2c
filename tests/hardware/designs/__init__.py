"""Random FPGA designs, which the simulator and the emulator must agree on bit for bit."""
