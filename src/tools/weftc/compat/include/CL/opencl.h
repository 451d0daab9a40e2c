/* The Makefiles of Intel's examples know the SDK's folder by this file. */
#pragma GCC system_header

#include_next <CL/opencl.h>

#include <CL/cl_ext_intelfpga.h>
