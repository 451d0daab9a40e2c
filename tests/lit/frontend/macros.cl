// RUN: weftc %s -o %t -DVERSION=120
// RUN: weftc %s -o %t -DVERSION=110 -cl-std=CL1.1
// RUN: weftc %s -o %t -DVERSION=200 -cl-std=CL2.0
// RUN: weftc %s -o %t -DVERSION=300 -cl-std=CL3.0
// RUN: weftc %s -o %t -DVERSION=310 -cl-std=CL3.1
// RUN: env WEFT_SPIRV_TRANSLATOR=/nowhere weftc %s -o %t -DVERSION=120 -DDEVICE=300
// RUN: weftc %s -o %t -DVERSION=120 -DFAST -cl-fast-relaxed-math

#ifndef DEVICE
#define DEVICE CL_VERSION_3_1
#endif
#if __OPENCL_VERSION__ != DEVICE || __OPENCL_C_VERSION__ != VERSION || __ENDIAN_LITTLE__ != 1
#error the device's macros
#endif
#if !defined(cl_khr_fp16) || !defined(cl_khr_fp64) || !defined(cl_khr_int64_base_atomics)
#error a missing extension
#endif
#if defined(cl_amd_media_ops) || defined(cl_khr_gl_msaa_sharing)
#error an extension that the device lacks
#endif
#if VERSION == 300 && (!defined(__opencl_c_fp64) || !defined(__opencl_c_int64) || !defined(__opencl_c_device_enqueue))
#error the optional features
#endif
#if VERSION == 300 && defined(__IMAGE_SUPPORT__) != defined(__opencl_c_images)
#error image support
#endif
#if defined(FAST) != defined(__FAST_RELAXED_MATH__)
#error fast maths
#endif
