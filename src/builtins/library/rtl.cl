// What differs in hardware. There, a function named rtl_f takes the place of f.
#include "primitives.h"

#define OVERLAY rtl_
#include "library/maths_without_runtime.h"

// Channels and on-chip memory keep their order without a fence.
HELPER void fence(cl_mem_fence_flags flags) {
  if (flags & CLK_GLOBAL_MEM_FENCE)
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  else
    __atomic_signal_fence(__ATOMIC_ACQ_REL);
}

BUILTIN void rtl_mem_fence(cl_mem_fence_flags flags) { fence(flags); }
BUILTIN void rtl_read_mem_fence(cl_mem_fence_flags flags) { fence(flags); }
BUILTIN void rtl_write_mem_fence(cl_mem_fence_flags flags) { fence(flags); }
