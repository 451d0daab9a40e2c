// Every pass has a test in this folder.
// RUN: weftc --list-passes > %t.names
// RUN: weftc --list-passes --target=nvptx >> %t.names
// RUN: xargs -I NAME grep -rqE -e "--passes=(\S+,)?NAME " %S < %t.names

// A pipeline that is stopped and taken up again gives the same IR as one that runs through.
// RUN: weftc %s --target=x86-64-v3 --passes=split-barriers -o %t.regions.ll
// RUN: weftc %t.regions.ll --target=x86-64-v3 --passes=vectorise | FileCheck %s --check-prefix=RESUMED
// RUN: weftc %s --target=x86-64-v3 --print-after=choose-widths -o %t.weft 2> %t.scheduled.ll
// RUN: weftc %t.scheduled.ll --target=x86-64-v3 --passes=vectorise | FileCheck %s --check-prefix=RESUMED
// RUN: weftc %s -c -emit-llvm | weftc - --target=x86-64-v3 --passes=vectorise | FileCheck %s --check-prefix=RESUMED
// RESUMED: define {{.*}} @k.item.region0.masked8(
// RESUMED: define {{.*}} @k.item.region1.masked8(

// RUN: weftc %s --target=x86-64-v3 --print-after=all -o %t.all.weft 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: cmp %t.weft %t.all.weft
// ALL: *** IR after inline ***
// ALL-NOT: insert-checks
// ALL: *** IR after build-entry ***
// ALL: define {{.*}} @weft.kernel.k(

// RUN: not weftc %s --passes=mark-read-only 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not weftc %s --print-after=mark-read-only 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: this target has no pass 'mark-read-only'
// RUN: not weftc %t.regions.ll --target=x86-64-v3 --passes=unroll 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: past the stage that the pass 'unroll' works on
// RUN: not weftc %t.regions.ll --target=aarch64 --passes=vectorise 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: the IR is for x86_64
// RUN: sed -e 's/"function", ptr @k.item.region0/"function", null/' %t.regions.ll > %t.bad.ll
// RUN: not weftc %t.bad.ll --target=x86-64-v3 --passes=vectorise 2>&1 | FileCheck %s --check-prefix=STATE
// STATE: 'weft.kernels' is not as this compiler writes it
// RUN: echo 'define void @f() {' > %t.cut.ll
// RUN: not weftc %t.cut.ll --passes=guard-division 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: the IR is not valid

kernel void k(global float* x, local float* tile) {
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
