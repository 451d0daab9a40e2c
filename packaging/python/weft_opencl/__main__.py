"""Prints the folder in which Weft is installed."""

from weft_opencl import PREFIX

print(PREFIX)
