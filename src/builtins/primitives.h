// The operations that the built-in library leaves to each target's pipeline.
#pragma once

#define WEFT_PURE __attribute__((const, nothrow))

// Work-item queries. Any dimension is allowed: past the third, sizes are 1 and ids are 0.
WEFT_PURE size_t __weft_global_id(uint dimension);
WEFT_PURE size_t __weft_local_id(uint dimension);
WEFT_PURE size_t __weft_group_id(uint dimension);
WEFT_PURE size_t __weft_global_offset(uint dimension);
WEFT_PURE size_t __weft_global_size(uint dimension);
WEFT_PURE size_t __weft_local_size(uint dimension);
WEFT_PURE size_t __weft_enqueued_local_size(uint dimension);
WEFT_PURE size_t __weft_group_count(uint dimension);
WEFT_PURE uint __weft_work_dim(void);

// abi::Launch::host, for functions of the runtime. Those are declared as __weft_import_NAME, are called
// through abi::importTable under NAME, and run lane by lane in vector code.
WEFT_PURE void* __weft_host(void);

// Images, samplers, pipes, events and reserve ids are pointers to global memory by the time that the library
// is linked. A declared function with __weft_reinterpret in its name converts one to the other.

// Waits for the whole work-group, and orders its accesses to all memory.
__attribute__((convergent, nothrow)) void __weft_barrier(void);

// A local variable for work-group collectives, with 8 bytes for each sub-group on GPUs. In a CPU kernel that
// uses it, the atomic operations between two barriers happen in the order of linear local ids.
WEFT_PURE __local void* __weft_group_accumulator(void);

// A sub-group is a run of linear local ids, and runs in lock step. All but the last have the greatest size.
WEFT_PURE uint __weft_sub_group_max_size(void);
WEFT_PURE uint __weft_sub_group_id(void);
WEFT_PURE uint __weft_sub_group_local_id(void);

// These involve the work-items of the sub-group that reach them together. A shuffle from any other is
// undefined.
#define WEFT_CROSS_LANE __attribute__((convergent, nothrow))
WEFT_CROSS_LANE ulong __weft_lanes_ballot(bool predicate);
WEFT_CROSS_LANE uint __weft_lanes_shuffle32(uint value, uint from);
WEFT_CROSS_LANE ulong __weft_lanes_shuffle64(ulong value, uint from);
WEFT_CROSS_LANE void __weft_lanes_barrier(void);

// On GPUs: where a generic pointer points.
WEFT_PURE bool __weft_is_local(const void* p);
WEFT_PURE bool __weft_is_private(const void* p);

// On GPUs: the hardware's approximations. The roots and exp2 are within 2 ULP, and keep denormals.
WEFT_PURE float __weft_approximate_sqrt(float x);
WEFT_PURE float __weft_approximate_exp2(float x);
WEFT_PURE float __weft_approximate_log2(float x);
WEFT_PURE float __weft_approximate_sin(float x);
WEFT_PURE float __weft_approximate_cos(float x);
WEFT_PURE double __weft_approximate_rsqrt(double x);
// The same, if neither the argument nor the result is denormal. The reciprocal is within 1 ULP.
WEFT_PURE float __weft_approximate_sqrt_normal(float x);
WEFT_PURE float __weft_approximate_rsqrt_float_normal(float x);
WEFT_PURE float __weft_approximate_exp2_normal(float x);
WEFT_PURE float __weft_approximate_log2_normal(float x);
WEFT_PURE float __weft_approximate_reciprocal_normal(float x);

// On GPUs: whether the target has textures, which is a constant, and a linear filter on one. `shape` is a
// constant `TextureShape`. A layer is given as the bits of `z`, and channels come in the order of memory.
WEFT_PURE bool __weft_has_textures(void);
WEFT_PURE float4 __weft_filter_texture(constant const void* image, uint sampler, uint shape, float x, float y,
                                       float z);

// A constant: whether the target has a fused multiply-add instruction.
WEFT_PURE bool __weft_has_fma(void);

// The sum of the products of four pairs of bytes. The letters say whether each operand's are unsigned or
// signed.
WEFT_PURE int __weft_dot_uu(uint a, uint b);
WEFT_PURE int __weft_dot_us(uint a, uint b);
WEFT_PURE int __weft_dot_ss(uint a, uint b);

// 1 / sqrt(x), within 2 ULP.
WEFT_PURE float __weft_math_rsqrt_float(float);
WEFT_PURE float2 __weft_math_rsqrt_float2(float2);
WEFT_PURE float3 __weft_math_rsqrt_float3(float3);
WEFT_PURE float4 __weft_math_rsqrt_float4(float4);
WEFT_PURE float8 __weft_math_rsqrt_float8(float8);
WEFT_PURE float16 __weft_math_rsqrt_float16(float16);

// sqrt(x) as x times its reciprocal root: within 1 ULP, and exact for squares. Any value unless x is finite
// and at least 2^-1000.
WEFT_PURE double __weft_math_rsqrt_times_f64(double x);

// Maths that the runtime supplies in scalar and vector forms, from SLEEF. The error is at most 3.5 ULP for
// sin, cos, tan, atan2 and tanh, and 1 ULP for the rest.
#define WEFT_IMPORTED_MATH(name, ...)                                                                        \
  WEFT_PURE float __weft_math_##name##_f32(float __VA_OPT__(, float));                                       \
  WEFT_PURE double __weft_math_##name##_f64(double __VA_OPT__(, double));
WEFT_IMPORTED_MATH(sin)
WEFT_IMPORTED_MATH(cos)
WEFT_IMPORTED_MATH(tan)
WEFT_IMPORTED_MATH(tanh)
WEFT_IMPORTED_MATH(exp)
WEFT_IMPORTED_MATH(exp2)
WEFT_IMPORTED_MATH(exp10)
WEFT_IMPORTED_MATH(log)
WEFT_IMPORTED_MATH(log2)
WEFT_IMPORTED_MATH(log10)
WEFT_IMPORTED_MATH(atan2, binary)
WEFT_IMPORTED_MATH(pow, binary)

// The same for rarely taken paths: slower, but the code around the call keeps its registers.
WEFT_IMPORTED_MATH(rare_sin)
WEFT_IMPORTED_MATH(rare_cos)
WEFT_IMPORTED_MATH(rare_log)
WEFT_IMPORTED_MATH(rare_pow, binary)
