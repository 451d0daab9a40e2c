// The interface of Khronos's first C++ bindings, which Intel's FPGA SDK has, on top of their present ones.
#ifndef WEFT_CL_HPP
#define WEFT_CL_HPP
#pragma GCC system_header

#include <CL/cl_version.h>

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#if CL_TARGET_OPENCL_VERSION < 120
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 100
#endif
#if defined(__CL_ENABLE_EXCEPTIONS) && !defined(CL_HPP_ENABLE_EXCEPTIONS)
#define CL_HPP_ENABLE_EXCEPTIONS
#endif

// cl::size_t<3>; sources and binaries as pairs of a pointer and a size; and no -cl-std in a default build.
#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
#define CL_HPP_CL_1_2_DEFAULT_BUILD

#include <CL/opencl.hpp>

#define VECTOR_CLASS std::vector

namespace cl {
using STRING_CLASS = std::string;
using compatibility::make_kernel;
} // namespace cl

#endif
