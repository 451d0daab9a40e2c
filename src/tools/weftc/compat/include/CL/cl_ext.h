/* Older host programs expect the FPGA constants from this header. */
#pragma GCC system_header

#include_next <CL/cl_ext.h>

#include <CL/cl_ext_intelfpga.h>
