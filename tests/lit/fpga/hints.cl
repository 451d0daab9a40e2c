// Hints are accepted silently on every device, where the dialect's words are ordinary names.
// RUN: weftc -Werror -Wall -c -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: weftc -Werror -Wall -cl-std=CL3.0 --fpga -c -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,FPGA
// RUN: weftc -Werror -Wall --fpga -c -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,FPGA
// RUN: weftc --fpga -emit-llvm %s | FileCheck %s --check-prefix=CODE
// CODE-NOT: call {{.*}}__weft_unit_request
#define LENGTH 8

#ifndef INTELFPGA_CL
typedef int channel;
channel depth(channel blocking, int autorun) { return blocking + autorun; }
#endif

// CHECK: define {{.*}} @hinted({{.*}}) #[[HINTED:[0-9]+]]
// CPU-NOT: __weft_unit_request
// FPGA: call {{.*}} @__weft_unit_request(ptr addrspace(1)
// CHECK: br {{.*}}!llvm.loop ![[INNER:[0-9]+]]
// CHECK: br {{.*}}!llvm.loop ![[OUTER:[0-9]+]]
__attribute__((reqd_work_group_size(16, 1, 1), num_simd_work_items(4), uses_global_work_offset(0)))
kernel void hinted(global float16* restrict __attribute__((buffer_location("DDR"))) data,
                   __attribute__((local_mem_size(1024))) local float16* scratch) {
  local float16 __attribute__((memory("MLAB"), numbanks(LENGTH), doublepump, bank_bits(3, 2))) tile[LENGTH];
  float16 __attribute__((register)) sum = __fpga_reg(__prefetching_load(data));
#pragma ivdep array(tile) safelen(LENGTH)
#pragma unroll 2
#pragma loop_coalesce
  for (int i = 0; i < LENGTH; ++i) {
#pragma ii 1
    for (int j = 0; j < i; ++j) __pipelined_store(&tile[j], sum + __pipelined_load(scratch + j));
  }
#pragma loop_fuse
  { __burst_coalesced_store(data + 1, __burst_coalesced_cached_load(data + 2, 1024) + tile[0]); }
}

// CHECK: attributes #[[HINTED]] = {{.*}}"weft.simd-work-items"="4"
// CHECK: ![[INNER]] = distinct !{![[INNER]], !{{[0-9]+}}, !{{[0-9]+}}, ![[II:[0-9]+]]}
// CHECK: ![[II]] = !{!"weft.pragma.ii", !"1"}
// CHECK: ![[OUTER]] = distinct !{![[OUTER]], {{.*}}, ![[IVDEP:[0-9]+]], ![[COALESCE:[0-9]+]]}
// CHECK: !"llvm.loop.unroll.count", i32 2
// CHECK: ![[IVDEP]] = !{!"weft.pragma.ivdep", !"array(tile) safelen(8)"}
// CHECK: ![[COALESCE]] = !{!"weft.pragma.loop_coalesce", !""}
