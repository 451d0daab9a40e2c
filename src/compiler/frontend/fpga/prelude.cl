// The built-ins of Intel's FPGA dialect. They are macros because they take any type, and because a call then
// has the line of the user's source.
#pragma clang system_header

#ifdef __cplusplus
#define __weft_auto auto
#define __weft_value_type(x) typename __remove_address_space<__remove_cvref(__typeof__(x))>::type
#else
#define __weft_auto __auto_type
#define __weft_value_type(x) __typeof_unqual__(x)
#endif

#ifndef __WEFT_FPGA__

#define __fpga_reg(...) (__VA_ARGS__)
#define __weft_access(pointer, kind) (*(pointer))

#else

#define INTELFPGA_CL 191
#define ALTERA_CL 191
#define cl_intel_channels 1
#define cl_intel_fpga_host_pipe 1
#define cl_altera_channels 1
#define cl_intel_arbitrary_precision_integers 1
#define cl_altera_arbitrary_precision_integers 1
#pragma OPENCL EXTENSION cl_intel_channels : begin
#pragma OPENCL EXTENSION cl_altera_channels : begin
#pragma OPENCL EXTENSION cl_intel_fpga_host_pipe : begin
#pragma OPENCL EXTENSION cl_intel_arbitrary_precision_integers : begin
#pragma OPENCL EXTENSION cl_altera_arbitrary_precision_integers : begin

#define CLK_CHANNEL_MEM_FENCE 4
#define channel __attribute__((weft_channel))
#define ap_int signed _BitInt
#define ap_uint unsigned _BitInt

#ifdef __cplusplus
extern "C" {
#endif
void __weft_channel_read(__constant void*, __private void*);
void __weft_channel_write(__constant void*, __private void*);
int __weft_channel_try_read(__constant void*, __private void*);
int __weft_channel_try_write(__constant void*, __private void*);
void __weft_register(__private void*);
size_t __attribute__((const)) __weft_compute_id(uint);
#ifdef __cplusplus
}
#endif

#define get_compute_id __weft_compute_id

#define __fpga_reg(...)                                                                                      \
  ({                                                                                                         \
    __weft_auto __weft_held = (__VA_ARGS__);                                                                 \
    __weft_register((__private void*)&__weft_held);                                                          \
    __weft_held;                                                                                             \
  })

#define __weft_packet_of(c) __weft_value_type((c)->__packet[0])
#define read_channel_intel(c)                                                                                \
  ({                                                                                                         \
    __weft_packet_of(c) __weft_read;                                                                         \
    __weft_channel_read(c, &__weft_read);                                                                    \
    __weft_read;                                                                                             \
  })
#define read_channel_nb_intel(c, moved)                                                                      \
  ({                                                                                                         \
    __weft_packet_of(c) __weft_read = {};                                                                    \
    *(moved) = __weft_channel_try_read(c, &__weft_read);                                                     \
    __weft_read;                                                                                             \
  })
#define __weft_write(function, c, ...)                                                                       \
  ({                                                                                                         \
    __weft_packet_of(c) __weft_written = (__VA_ARGS__);                                                      \
    function(c, &__weft_written);                                                                            \
  })
#define write_channel_intel(c, ...) __weft_write(__weft_channel_write, c, __VA_ARGS__)
#define write_channel_nb_intel(c, ...) __weft_write((bool)__weft_channel_try_write, c, __VA_ARGS__)
#define read_channel_altera read_channel_intel
#define read_channel_nb_altera read_channel_nb_intel
#define write_channel_altera write_channel_intel
#define write_channel_nb_altera write_channel_nb_intel

// Only global memory has a choice of units.
void __attribute__((overloadable)) __weft_request(const volatile __global void*, __constant char*) __asm__("__weft_unit_request");
static inline void __attribute__((overloadable)) __weft_request(const volatile __local void* pointer, __constant char* kind) {}
static inline void __attribute__((overloadable)) __weft_request(const volatile __constant void* pointer, __constant char* kind) {}
static inline void __attribute__((overloadable)) __weft_request(const volatile void* pointer, __constant char* kind) {}
#define __weft_access(pointer, kind)                                                                         \
  (*({                                                                                                       \
    __typeof__(&*(pointer)) __weft_address = (pointer);                                                      \
    __weft_request(__weft_address, kind);                                                                    \
    __weft_address;                                                                                          \
  }))

// Designs call pow with two integers, for which OpenCL C has no best overload.
#define __weft_one_for(sum) _Generic(sum, int: 1.0, uint: 1.0, long: 1.0, ulong: 1.0, default: (char)1)
#define pow(x, ...) pow((x) * __weft_one_for((x) + (__VA_ARGS__)), __VA_ARGS__)

#endif

#define __pipelined_load(pointer) __weft_access(pointer, "pipelined_load")
#define __prefetching_load(pointer) __weft_access(pointer, "prefetching_load")
#define __burst_coalesced_load(pointer) __weft_access(pointer, "burst_coalesced_load")
#define __burst_coalesced_cached_load(pointer, bytes) __weft_access(pointer, "burst_coalesced_cached_load")
#define __weft_store(pointer, kind, ...)                                                                     \
  ({                                                                                                         \
    __weft_value_type(*(pointer)) __weft_stored = (__VA_ARGS__);                                             \
    (void)(__weft_access(pointer, kind) = __weft_stored);                                                    \
  })
#define __pipelined_store(pointer, ...) __weft_store(pointer, "pipelined_store", __VA_ARGS__)
#define __burst_coalesced_store(pointer, ...) __weft_store(pointer, "burst_coalesced_store", __VA_ARGS__)
