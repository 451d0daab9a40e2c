// What differs on GPUs. There, a function named gpu_f takes the place of f.
#ifndef BODY
#include "library/collective.h"
#include "primitives.h"

#define FROM_LIBCLC_1(name, type, suffix)                                                                    \
  BUILTIN type libclc_##name(type);                                                                          \
  type gpu___weft_math_##name##suffix(type x) { return libclc_##name(x); }
#define FROM_LIBCLC_2(name, type, suffix)                                                                    \
  BUILTIN type libclc_##name(type, type);                                                                    \
  type gpu___weft_math_##name##suffix(type x, type y) { return libclc_##name(x, y); }
// The rare cases stay out of line, so that they cost the usual path neither registers nor build time.
#define RARE(name, type, suffix)                                                                             \
  __attribute__((cold)) type gpu___weft_math_rare_##name##suffix(type x) { return libclc_##name(x); }
// clang-format off
#define MATHS(type, suffix)                                                                                  \
  FROM_LIBCLC_1(sin, type, suffix) FROM_LIBCLC_1(cos, type, suffix) FROM_LIBCLC_1(tan, type, suffix)         \
  FROM_LIBCLC_1(tanh, type, suffix) FROM_LIBCLC_1(log, type, suffix) FROM_LIBCLC_1(log2, type, suffix)       \
  FROM_LIBCLC_1(log10, type, suffix) FROM_LIBCLC_1(exp10, type, suffix) FROM_LIBCLC_2(atan2, type, suffix)   \
  RARE(sin, type, suffix) RARE(cos, type, suffix) RARE(log, type, suffix)
// clang-format on
MATHS(double, _f64)
MATHS(float, _f32)

BUILTIN double libclc_pow(double, double);
double gpu___weft_math_rsqrt_times_f64(double x) { return __builtin_elementwise_sqrt(x); }

double gpu___weft_math_pow_f64(double x, double y) {
  // libclc overflows within, for exponents that give zero or infinity anyway. Those are all even.
  return libclc_pow(x, fabs(y) > 0x1p64 && fabs(y) < INFINITY ? copysign(0x1p64, y) : y);
}
__attribute__((cold)) float gpu___weft_math_rare_pow_f32(float x, float y) {
  return libclc_pow((double)x, (double)y);
}

__global void* gpu___to_global(void* p) {
  return __weft_is_local(p) || __weft_is_private(p) ? 0 : (__global void*)p;
}
__local void* gpu___to_local(void* p) { return __weft_is_local(p) ? (__local void*)p : 0; }
__private void* gpu___to_private(void* p) { return __weft_is_private(p) ? (__private void*)p : 0; }
BUILTIN cl_mem_fence_flags gpu_get_fence(const void* p) {
  return __weft_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags gpu_get_fence(void* p) { return gpu_get_fence((const void*)p); }

#define BODY "library/gpu.cl"
#include "generic/each_type.h"

LOGICAL_COLLECTIVES(gpu_work_group)

BUILTIN int gpu_work_group_all(int predicate) { return gpu_work_group_reduce_min((uint)(predicate != 0)); }
BUILTIN int gpu_work_group_any(int predicate) { return gpu_work_group_reduce_max((uint)(predicate != 0)); }

#elif WIDTH == 1 && (IS_FLOAT(S) || BITS(S) >= 32)

#define WORK_GROUP_COLLECTIVES(operation)                                                                    \
  BUILTIN S sub_group_scan_inclusive_##operation(S value);                                                   \
  /* Combines the totals of the first `count` sub-groups. */                                                 \
  HELPER S earlier_##operation(S scanned, uint count) {                                                      \
    __local S* totals = (__local S*)__weft_group_accumulator();                                              \
    if (get_sub_group_local_id() + 1 == get_sub_group_size()) totals[get_sub_group_id()] = scanned;          \
    __weft_barrier();                                                                                        \
    S sum = IDENTITY_##operation;                                                                            \
    for (uint i = 0; i < count; ++i) sum = COMBINE_##operation(sum, totals[i]);                              \
    __weft_barrier();                                                                                        \
    return sum;                                                                                              \
  }                                                                                                          \
  BUILTIN S gpu_work_group_reduce_##operation(S value) {                                                     \
    return earlier_##operation(sub_group_scan_inclusive_##operation(value), get_num_sub_groups());           \
  }                                                                                                          \
  BUILTIN S gpu_work_group_scan_inclusive_##operation(S value) {                                             \
    S scanned = sub_group_scan_inclusive_##operation(value);                                                 \
    S before = earlier_##operation(scanned, get_sub_group_id());                                             \
    return COMBINE_##operation(before, scanned);                                                             \
  }                                                                                                          \
  BUILTIN S gpu_work_group_scan_exclusive_##operation(S value) {                                             \
    S scanned = sub_group_scan_inclusive_##operation(value), own = sub_group_shuffle_up(scanned, 1);         \
    S before = earlier_##operation(scanned, get_sub_group_id());                                             \
    return get_sub_group_local_id() == 0 ? before : COMBINE_##operation(before, own);                        \
  }
EACH_OPERATION(WORK_GROUP_COLLECTIVES)
#if !IS_FLOAT(S)
EACH_BITWISE_OPERATION(WORK_GROUP_COLLECTIVES)
#endif

#endif
