// Finds the address space of a generic pointer from where it points.
#include "primitives.h"

// As in abi::ThreadMemory.
typedef struct {
  ulong first;
  ulong size;
} MemoryRange;

typedef struct {
  MemoryRange local_memory;
  MemoryRange workspace;
  MemoryRange stack;
} ThreadMemory;

WEFT_PURE __constant ThreadMemory* __weft_import_thread_memory(void);

HELPER bool within(const void* p, MemoryRange range) { return (ulong)p - range.first <= range.size; }

HELPER bool is_local(const void* p) { return within(p, __weft_import_thread_memory()->local_memory); }

HELPER bool is_private(const void* p) {
  __constant ThreadMemory* memory = __weft_import_thread_memory();
  return within(p, memory->workspace) || within(p, memory->stack);
}

// Clang calls these for to_global, to_local and to_private.
__global void* __to_global(void* p) { return is_local(p) || is_private(p) ? 0 : (__global void*)p; }
__local void* __to_local(void* p) { return is_local(p) ? (__local void*)p : 0; }
__private void* __to_private(void* p) { return is_private(p) ? (__private void*)p : 0; }

BUILTIN cl_mem_fence_flags get_fence(const void* p) {
  return is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(void* p) { return get_fence((const void*)p); }
