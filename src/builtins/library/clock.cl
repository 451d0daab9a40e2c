// cl_khr_kernel_clock. A GPU counts cycles for each multiprocessor, so the whole device needs another clock.

#define CLOCK(prefix, scope, counter)                                                                        \
  BUILTIN ulong prefix##clock_read_##scope(void) { return counter(); }                                       \
  BUILTIN uint2 prefix##clock_read_hilo_##scope(void) { return as_uint2((ulong)counter()); }

CLOCK(, device, __builtin_readcyclecounter)
CLOCK(, work_group, __builtin_readcyclecounter)
CLOCK(, sub_group, __builtin_readcyclecounter)
CLOCK(gpu_, device, __builtin_readsteadycounter)
