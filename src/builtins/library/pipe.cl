// Pipes, under the names that Clang calls. The runtime's Pipe does the work.
#include "primitives.h"

// As in Pipe::End.
enum { END_read, END_write };

ulong __weft_import_pipe_reserve(global void* ring, uint end, uint count);
void __weft_import_pipe_commit(global void* ring, uint end, ulong reservation);
int __weft_import_pipe_transfer(global void* ring, uint end, ulong reservation, uint index, void* packet,
                                uint bytes);
int __weft_import_pipe_transfer_next(global void* ring, uint end, void* packet, uint bytes);
uint __weft_import_pipe_packet_count(global void* ring);
uint __weft_import_pipe_capacity(global void* ring);

BUILTIN global void* __weft_reinterpret(reserve_id_t id);
reserve_id_t __weft_reinterpret_as_reserve_id(global void* bits);
HELPER ulong bits_of(reserve_id_t id) { return (ulong)__weft_reinterpret(id); }
HELPER reserve_id_t id_from(ulong bits) { return __weft_reinterpret_as_reserve_id((global void*)bits); }

BUILTIN reserve_id_t __null_reserve_id(void) { return id_from(ULONG_MAX); }
BUILTIN bool is_valid_reserve_id(reserve_id_t id) { return bits_of(id) != ULONG_MAX; }

HELPER bool leads_work_group(void) { return get_local_linear_id() == 0; }
HELPER bool leads_sub_group(void) { return get_sub_group_local_id() == 0; }
HELPER ulong from_leader_of_work_group(ulong value) { return work_group_broadcast(value, 0, 0, 0); }
HELPER ulong from_leader_of_sub_group(ulong value) { return sub_group_broadcast(value, 0); }

// One work-item acts for the group. It commits only when the others have moved their packets.
#define GROUP_FUNCTIONS(group, end)                                                                          \
  reserve_id_t __##group##_reserve_##end##_pipe(end##_only pipe int p, uint count, uint bytes,               \
                                                uint alignment) {                                            \
    ulong reservation = 0;                                                                                   \
    if (leads_##group())                                                                                     \
      reservation = __weft_import_pipe_reserve(__weft_reinterpret_##end(p), END_##end, count);               \
    return id_from(from_leader_of_##group(reservation));                                                     \
  }                                                                                                          \
  void __##group##_commit_##end##_pipe(end##_only pipe int p, reserve_id_t id, uint bytes, uint alignment) { \
    group##_barrier(CLK_GLOBAL_MEM_FENCE);                                                                   \
    if (leads_##group()) __weft_import_pipe_commit(__weft_reinterpret_##end(p), END_##end, bits_of(id));     \
  }

#define PIPE_FUNCTIONS(end, suffix)                                                                          \
  global void* __weft_reinterpret_##end(end##_only pipe int p);                                              \
  int __##end##_pipe_2(end##_only pipe int p, void* packet, uint bytes, uint alignment) {                    \
    return __weft_import_pipe_transfer_next(__weft_reinterpret_##end(p), END_##end, packet, bytes);          \
  }                                                                                                          \
  int __##end##_pipe_4(end##_only pipe int p, reserve_id_t id, uint index, void* packet, uint bytes,         \
                       uint alignment) {                                                                     \
    return __weft_import_pipe_transfer(__weft_reinterpret_##end(p), END_##end, bits_of(id), index, packet,   \
                                       bytes);                                                               \
  }                                                                                                          \
  reserve_id_t __reserve_##end##_pipe(end##_only pipe int p, uint count, uint bytes, uint alignment) {       \
    return id_from(__weft_import_pipe_reserve(__weft_reinterpret_##end(p), END_##end, count));               \
  }                                                                                                          \
  void __commit_##end##_pipe(end##_only pipe int p, reserve_id_t id, uint bytes, uint alignment) {           \
    __weft_import_pipe_commit(__weft_reinterpret_##end(p), END_##end, bits_of(id));                          \
  }                                                                                                          \
  uint __get_pipe_num_packets_##suffix(end##_only pipe int p, uint bytes, uint alignment) {                  \
    return __weft_import_pipe_packet_count(__weft_reinterpret_##end(p));                                     \
  }                                                                                                          \
  uint __get_pipe_max_packets_##suffix(end##_only pipe int p, uint bytes, uint alignment) {                  \
    return __weft_import_pipe_capacity(__weft_reinterpret_##end(p));                                         \
  }                                                                                                          \
  GROUP_FUNCTIONS(work_group, end)                                                                           \
  GROUP_FUNCTIONS(sub_group, end)

PIPE_FUNCTIONS(read, ro)
PIPE_FUNCTIONS(write, wo)
