// A file's name stays text in assembly, whatever bytes it has.
// RUN: weftc %s -S -g --target nvptx | FileCheck %s --check-prefixes=CHECK,PTX --implicit-check-not=é
// RUN: weftc %s -S -g --target x86-64-v2 | FileCheck %s --check-prefixes=CHECK,CPU

// CHECK-NOT: {{^}}trap
// CPU-DAG: .file {{.*}}caf\303\251\042\012trap;\045.cl"
// PTX-DAG: .file {{.*}}caf\303\251\042\012trap;\045.cl"
// CHECK-NOT: {{^}}trap
#line 1 "café\"\ntrap;%.cl"
kernel void k(global int* x) { x[get_global_id(0)] = 1; }
