// RUN: weftc --fpga -Werror -c -emit-llvm %s | FileCheck %s
// RUN: weftc --fpga -Werror -cl-std=CL3.0 -c -emit-llvm %s | FileCheck %s
// RUN: weftc --fpga -Werror -cl-std=CLC++2021 -c -emit-llvm %s | FileCheck %s
#pragma OPENCL EXTENSION cl_intel_channels : enable
#pragma OPENCL EXTENSION cl_altera_channels : enable

typedef struct {
  float16 data;
  bool last;
} Packet;
enum { Deep = 7 };

// CHECK-DAG: @single = weak_odr addrspace(2) constant [1 x i8] zeroinitializer, {{.*}}!weft.channel ![[SINGLE:[0-9]+]]
// CHECK-DAG: @grid = weak_odr addrspace(2) constant [6 x i8] zeroinitializer, {{.*}}!weft.channel ![[GRID:[0-9]+]]
// CHECK-DAG: @file = internal addrspace(2) constant [1 x i8] zeroinitializer, {{.*}}!weft.channel ![[FILE:[0-9]+]]
channel float single;
channel Packet grid[2][3] __attribute__((depth(Deep)));
static channel uchar4 file __attribute__((depth(2 * 8))) __attribute__((io("input")));

float take(channel float from) { return read_channel_altera(from); }

// CHECK: define {{.*}} @copies() #[[COPIES:[0-9]+]]
// CHECK: call {{.*}}i64 @__weft_compute_id(i32 noundef 0)
// CHECK: call {{.*}}void @__weft_channel_read(ptr addrspace(2) {{.*}}, ptr {{.*}}){{.*}} !dbg ![[READ:[0-9]+]]
// CHECK: call {{.*}}i32 @__weft_channel_try_write(ptr addrspace(2)
__attribute__((max_global_work_dim(0), autorun, num_compute_units(2, 2))) kernel void copies() {
  Packet packet = read_channel_intel(grid[get_compute_id(0)][get_compute_id(1)]);
  mem_fence(CLK_CHANNEL_MEM_FENCE);
  while (!write_channel_nb_intel(grid[1][2], __fpga_reg(__fpga_reg(packet)))) {}
}

// CHECK-LABEL: define {{.*}} @ends(
// CHECK: sitofp i32
// CHECK: call {{.*}}void @__weft_channel_write(ptr addrspace(2) noundef @single,
// CHECK: call {{.*}}i32 @__weft_channel_try_read(ptr addrspace(2) noundef @file,
kernel void ends(global float* out, int value) {
  write_channel_intel(single, value);
  bool moved;
  out[0] = read_channel_nb_altera(file, &moved).y + take(single);
}

// CHECK: attributes #[[COPIES]] = {{.*}}"weft.autorun" "weft.compute-units"="2,2" "weft.max-global-work-dim"="0"
// CHECK-DAG: ![[SINGLE]] = !{!"single", !"", i32 4, i32 0}
// CHECK-DAG: ![[GRID]] = !{!"grid", !"", i32 128, i32 7, i32 2, i32 3}
// CHECK-DAG: ![[FILE]] = !{!"file", !"input", i32 4, i32 16}
// CHECK-DAG: ![[READ]] = !DILocation(line: 27,
