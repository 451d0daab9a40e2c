// RUN: weftc %s --target=x86-64-v3 --vectorize=8 --report | FileCheck %s
// RUN: weftc %s --target=x86-64-v3 --vectorize=8 --report -o %t.json
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// RUN: not weftc %s --report=pdf 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: needs text, json or html

// A report does not change the code.
// RUN: weftc %s -o %t.plain && weftc %s --remarks -o %t.explained > /dev/null && cmp %t.plain %t.explained

// RUN: weftc --diff %t.json %t.json | FileCheck %s --check-prefix=SAME
// RUN: weftc %s --target=x86-64-v3 --vectorize=16 --report=json -o %t.wider
// RUN: weftc --diff %t.json %t.wider | FileCheck %s --check-prefix=WIDER
// RUN: weftc %s --target=x86-64-v3 --vectorize=8 --report=json -o %t.volatile -DQUALIFIER=volatile
// RUN: not weftc --diff %t.json %t.volatile | FileCheck %s --check-prefix=MERGE
// RUN: weftc --diff %t.volatile %t.json
// RUN: weftc %s --target=x86-64-v3 --vectorize=off --report=json -o %t.scalar
// RUN: not weftc --diff %t.json %t.scalar | FileCheck %s --check-prefix=SCALAR
// RUN: not weftc --diff %t.json %s 2>&1 | FileCheck %s --check-prefix=BAD
// SAME: No changes.
// WIDER: changed sixteen: region 0: width 8 -> 16
// MERGE: LOST sixteen: {{.*}} load 'in': gather, 512 bits -> gather, 32 bits (volatile
// SCALAR: LOST sixteen: region 0: width 8 -> 1
// BAD: is not a report of --report=json

#ifndef QUALIFIER
#define QUALIFIER
#endif

// CHECK: report.cl:[[#@LINE+2]]: kernel sixteen, for x86-64-v3
// JSON: "name": "sixteen"
kernel void sixteen(global float* out, global const QUALIFIER float* in, global const int* rows) {
  int row = rows[get_global_id(0)];
  float sum = 0;
  // CHECK: report.cl:[[#@LINE+9]]: data-dependent index: load 'in': the index depends on data read at line [[#@LINE-2]]; 16 elements
  // CHECK: Remedy:
  // JSON: "accesses": [
  // JSON: "line": [[#@LINE+6]],
  // JSON: "kind": "load"
  // JSON: "bits": 512
  // JSON: "pattern": "gather"
  // JSON: "reason":
#pragma unroll
  for (int k = 0; k < 16; ++k) sum += in[16L * row + k];
  // CHECK: report.cl:[[#@LINE+1]]: store 'out': consecutive, 256 bits
  out[get_global_id(0)] = sum;
}

// CHECK-LABEL: kernel accumulate,
kernel void accumulate(global float* out, global const float* in, int n, long divisor) {
  size_t i = get_global_id(0);
  // CHECK-DAG: report.cl:[[#@LINE+1]]: possible aliasing: store 'out': repeated in every iteration
  for (int k = 0; k < n; ++k) out[i] += in[k];
  // CHECK-DAG: report.cl:[[#@LINE+1]]: divergent loop:
  while (out[i] > 1) out[i] = sqrt(out[i]) - 0.1f;
  // CHECK-DAG: report.cl:[[#@LINE+1]]: 64-bit division:
  out[i] += (long)in[i] / divisor;
  // CHECK: distinct: runs if no two buffers overlap
}
