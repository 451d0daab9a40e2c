// Device-side enqueue. A `block` is the name of the kernel that runs it, and the runtime's side of each import
// is in host/enqueue.
#include "primitives.h"

int __weft_import_enqueue_block(void* host, global void* queue, const ndrange_t* range, uint wait_count,
                                const clk_event_t* wait_list, clk_event_t* event, const void* block,
                                const void* literal, uint size_count, const ulong* sizes);
int __weft_import_enqueue_marker(void* host, global void* queue, uint wait_count, const clk_event_t* wait_list,
                                 clk_event_t* event);
global void* __weft_import_enqueue_default_queue(void* host);
uint __weft_import_enqueue_query(void* host, const void* block, uint question);
global void* __weft_import_enqueue_make_event(void* host);
void __weft_import_enqueue_set_status(global void* event, int status);
void __weft_import_enqueue_retain(global void* event);
void __weft_import_enqueue_release(global void* event);
void __weft_import_enqueue_capture_times(global void* event, global void* times);

enum Question { GROUP_SIZE, PREFERRED_MULTIPLE, SUB_GROUP_SIZE };

BUILTIN global void* __weft_reinterpret(queue_t queue);
BUILTIN global void* __weft_reinterpret(clk_event_t event);
queue_t __weft_reinterpret_as_queue(global void* bits);
clk_event_t __weft_reinterpret_as_event(global void* bits);

// Every child waits for its whole parent, which all the flags allow.
int __enqueue_kernel_events_varargs(queue_t queue, int flags, private const ndrange_t* range, uint wait_count,
                                    const clk_event_t* wait_list, clk_event_t* event, const void* block,
                                    const void* literal, uint size_count, private const ulong* sizes) {
  return __weft_import_enqueue_block(__weft_host(), __weft_reinterpret(queue), range, wait_count, wait_list,
                                     event, block, literal, size_count, sizes);
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, private const ndrange_t* range, uint wait_count,
                                  const clk_event_t* wait_list, clk_event_t* event, const void* block,
                                  const void* literal) {
  return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, wait_list, event, block, literal, 0, 0);
}

int __enqueue_kernel_varargs(queue_t queue, int flags, private const ndrange_t* range, const void* block,
                             const void* literal, uint size_count, private const ulong* sizes) {
  return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, block, literal, size_count, sizes);
}

int __enqueue_kernel_basic(queue_t queue, int flags, private const ndrange_t* range, const void* block,
                           const void* literal) {
  return __enqueue_kernel_varargs(queue, flags, range, block, literal, 0, 0);
}

BUILTIN int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t* wait_list, clk_event_t* event) {
  return __weft_import_enqueue_marker(__weft_host(), __weft_reinterpret(queue), wait_count, wait_list, event);
}

BUILTIN queue_t get_default_queue(void) {
  return __weft_reinterpret_as_queue(__weft_import_enqueue_default_queue(__weft_host()));
}

// Queries.
uint __get_kernel_work_group_size_impl(const void* block, const void* literal) {
  return __weft_import_enqueue_query(__weft_host(), block, GROUP_SIZE);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(const void* block, const void* literal) {
  return __weft_import_enqueue_query(__weft_host(), block, PREFERRED_MULTIPLE);
}

HELPER uint group_items(private const ndrange_t* range) {
  uint items = 1;
  for (uint i = 0; i < range->workDimension; ++i) items *= range->localWorkSize[i];
  return items;
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(private const ndrange_t* range, const void* block,
                                                      const void* literal) {
  uint size = __weft_import_enqueue_query(__weft_host(), block, SUB_GROUP_SIZE);
  return group_items(range) ? min(size, group_items(range)) : size;
}

uint __get_kernel_sub_group_count_for_ndrange_impl(private const ndrange_t* range, const void* block,
                                                   const void* literal) {
  uint size = __weft_import_enqueue_query(__weft_host(), block, SUB_GROUP_SIZE);
  return (group_items(range) + size - 1) / size;
}

// Events.
BUILTIN clk_event_t __null_event(void) { return __weft_reinterpret_as_event(0); }
BUILTIN bool is_valid_event(clk_event_t event) {
  // Other compilers' null event has all its bits set.
  return (ulong)__weft_reinterpret(event) + 1 > 1;
}

BUILTIN clk_event_t create_user_event(void) {
  return __weft_reinterpret_as_event(__weft_import_enqueue_make_event(__weft_host()));
}

BUILTIN void set_user_event_status(clk_event_t event, int status) {
  if (is_valid_event(event)) __weft_import_enqueue_set_status(__weft_reinterpret(event), status);
}

BUILTIN void retain_event(clk_event_t event) {
  if (is_valid_event(event)) __weft_import_enqueue_retain(__weft_reinterpret(event));
}

BUILTIN void release_event(clk_event_t event) {
  if (is_valid_event(event)) __weft_import_enqueue_release(__weft_reinterpret(event));
}

BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void* value) {
  if (is_valid_event(event)) __weft_import_enqueue_capture_times(__weft_reinterpret(event), value);
}

// Ranges. A local size of zero leaves the choice open.
HELPER ndrange_t make_range(uint dimensions, private const size_t* offset, private const size_t* size,
                            private const size_t* local_size) {
  ndrange_t range;
  range.workDimension = dimensions;
  for (uint i = 0; i < MAX_WORK_DIM; ++i) {
    range.globalWorkOffset[i] = i < dimensions && offset ? offset[i] : 0;
    range.globalWorkSize[i] = i < dimensions ? size[i] : 0;
    range.localWorkSize[i] = i < dimensions && local_size ? local_size[i] : 0;
  }
  return range;
}

BUILTIN ndrange_t ndrange_1D(size_t size) { return make_range(1, 0, &size, 0); }
BUILTIN ndrange_t ndrange_1D(size_t size, size_t local_size) { return make_range(1, 0, &size, &local_size); }
BUILTIN ndrange_t ndrange_1D(size_t offset, size_t size, size_t local_size) {
  return make_range(1, &offset, &size, &local_size);
}

#define SIZES private const size_t*
#define RANGES(n)                                                                                            \
  BUILTIN ndrange_t ndrange_##n##D(SIZES size) { return make_range(n, 0, size, 0); }                         \
  BUILTIN ndrange_t ndrange_##n##D(SIZES size, SIZES local_size) { return make_range(n, 0, size, local_size); } \
  BUILTIN ndrange_t ndrange_##n##D(SIZES offset, SIZES size, SIZES local_size) {                             \
    return make_range(n, offset, size, local_size);                                                          \
  }
RANGES(2)
RANGES(3)
