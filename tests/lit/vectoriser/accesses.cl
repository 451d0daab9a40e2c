// RUN: weftc %s --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s

// CHECK: patterns: rows: along dimension 0, through neighbouring work-groups
kernel void patterns(global float* out, global const float* in, global const int* where, int n, uint m) {
  int i = get_global_id(0);
  float sum = in[n];          // CHECK-DAG: :[[#@LINE]]: patterns: load: uniform{{$}}
  sum += in[i + n];           // CHECK-DAG: :[[#@LINE]]: patterns: load: consecutive{{$}}
  sum += in[n - i];           // CHECK-DAG: :[[#@LINE]]: patterns: load: reversed{{$}}
  sum += in[2 * i];           // CHECK-DAG: :[[#@LINE]]: patterns: load: interleaved{{$}}
  sum += in[i * n];           // CHECK-DAG: :[[#@LINE]]: patterns: load: strided{{$}}
  sum += in[where[i]];        // CHECK-DAG: :[[#@LINE]]: patterns: load: gather{{$}}
  sum += in[i + m];           // CHECK-DAG: :[[#@LINE]]: patterns: load: consecutive, after a run-time test
  sum += in[min(i + 1, n)];   // CHECK-DAG: :[[#@LINE]]: patterns: load: consecutive, after a run-time test
  sum += in[i % n];           // CHECK-DAG: :[[#@LINE]]: patterns: load: consecutive, after a run-time test
  sum += in[i / (n + 1) + 1]; // CHECK-DAG: :[[#@LINE]]: patterns: load: uniform, after a run-time test
  out[i] = sum;               // CHECK-DAG: :[[#@LINE]]: patterns: store: consecutive{{$}}
}

// CHECK: columns: rows: along dimension 1
kernel void columns(global float* out, global const float* in, int n) {
  size_t at = get_global_id(0) * n + get_global_id(1);
  out[at] = 2 * in[at]; // CHECK: :[[#@LINE]]: columns: store: consecutive{{$}}
}

// CHECK: cuda_style: rows: along dimension 0, through neighbouring work-groups
kernel void cuda_style(global int* out) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  out[i] = i; // CHECK: :[[#@LINE]]: cuda_style: store: consecutive{{$}}
}

// CHECK: single: rows: along dimension 0, through neighbouring work-groups
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void single(global int* out) {
  out[get_group_id(0)] = 1; // CHECK: :[[#@LINE]]: single: store: consecutive{{$}}
}

// Fields that are strided one by one are consecutive together.
kernel void fields(global float* out, global const float* in) {
  int i = get_global_id(0);
  float x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2]; // CHECK: :[[#@LINE]]: fields: load: consecutive
  out[2 * i] = x * y;
  out[2 * i + 1] = y * z; // CHECK: :[[#@LINE]]: fields: store: consecutive{{$}}
}

kernel void rows(global float* y, global const float* a, int n) {
  int i = get_global_id(0);
  float sum = 0;
  // CHECK: :[[#@LINE+1]]: rows: loop: walks along rows, so 4 iterations load one tile
  for (int k = 0; k < n; ++k) sum += a[i * n + k];
  y[i] = sum;
}

kernel void partners(global float* out, global const float* in, int gap, int last) {
  int i = get_global_id(0);
  float sum = in[i ^ gap];         // CHECK-DAG: :[[#@LINE]]: partners: load: consecutive, after a run-time test
  sum += in[i < last ? i + 1 : i]; // CHECK-DAG: :[[#@LINE]]: partners: load: consecutive, after a run-time test
  out[i] = sum;
}
