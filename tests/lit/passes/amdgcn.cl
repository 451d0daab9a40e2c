// DEFINE: %{run} = weftc %s -cl-std=CL3.0 --target=amdgcn:gfx1100
// RUN: %{run} -cl-opt-disable -o %t
// RUN: %{run} -cl-fast-relaxed-math -o %t

// RUN: %{run} --passes=describe-code-object | FileCheck %s --check-prefix=OBJECT
// OBJECT: attributes {{.*}} norecurse {{.*}}"amdgpu-no-hostcall-ptr"
// OBJECT: !"amdhsa_code_object_version", i32 500}

// A variant that knows `n` still asks the hardware, as the general code does.
// RUN: %{run} --variant=kernel=estimates,arg1=3 -cl-fast-relaxed-math -S | FileCheck %s --check-prefix=KNOWN
// KNOWN-LABEL: weft_estimates:
// KNOWN-DAG: v_rcp_f32
// KNOWN-DAG: v_rsq_f32
// KNOWN-DAG: v_sqrt_f32
// KNOWN-DAG: v_exp_f32
// KNOWN-DAG: v_log_f32
// KNOWN-DAG: v_sin_f32
// KNOWN-DAG: v_cos_f32
// KNOWN-DAG: v_sqrt_f16
// KNOWN: s_endpgm
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void estimates(global float* x, int n, global half* h) {
  *h = sqrt((half)n);
  float y = n + 0.5f;
  x[0] /= y;
  x[1] = rsqrt(y);
  x[2] = sqrt(y);
  x[3] = native_exp2(y);
  x[4] = native_log2(y);
  x[5] = sin(y);
  x[6] = cos(y);
}

// The hardware's roots flush denormals, so they are scaled.
// RUN: %{run} -emit-llvm | FileCheck %s --check-prefix=IR
// IR-LABEL: @weft_root(
// IR: select i1 {{.*}}, float 0x41F0000000000000
// IR: @llvm.amdgcn.rsq.f32
// IR: select i1 {{.*}}, float 6.553600e+04
kernel void root(global float* x) { *x = rsqrt(*x); }

// The first local variable lies at address 0, and is not null.
// IR-LABEL: @weft_nulls(
// IR: icmp eq ptr addrspace(3) {{.*}}addrspacecast (ptr null to ptr addrspace(3))
kernel void nulls(global int* x, local int* volatile first) { *x = first == 0; }

// Local pointers keep the eight bytes that `sizeof` gives them.
// IR-LABEL: @weft_records(
// IR: getelementptr {{.*}}i8, ptr addrspace(1) {{.*}}, i64 24
typedef struct {
  local int* pointer;
  int number;
} Record;
kernel void records(global void* x) { ((global Record*)x)[1].number = sizeof(Record); }

// Memory that is cleared, or copied from a constant, holds null pointers.
// IR-LABEL: @weft_cleared(
// IR: icmp eq ptr addrspace(3) inttoptr (i32 -1 to {{.*}}, addrspacecast (ptr null to ptr addrspace(3))
// IR-NEXT: select i1 {{.*}}, i32 9, i32 7
kernel void cleared(global int* x) {
  Record blank = {0}, pair[2] = {{0, 3}, {0, 7}};
  *x = (blank.pointer == 0) + (pair[1].pointer == 0) + pair[1].number;
}

// Copies of a struct, for a kernel, a call that stays and one that is inlined, lie on the stack.
// IR-LABEL: @weft_copies(
// IR: alloca {{.*}}addrspace(5)
typedef struct {
  int numbers[40];
} Table;
int bump(Table table, int i) { return ++table.numbers[i] + table.numbers[i / 2]; }
__attribute__((noinline)) int bumpApart(Table table, int i) { return bump(table, i); }
kernel void copies(global int* x, Table table) {
  table.numbers[x[0]] = 1;
  x[0] = bump(table, x[1]) + bumpApart(table, x[2]);
}

// The index becomes a negative part and 32768, and both must be added to the 32-bit address.
// RUN: %{run} --print-after=hide-constants -o %t 2> %t.ll
// RUN: weftc %t.ll --target=amdgcn:gfx1100 --passes=narrow-addresses | FileCheck %s --check-prefix=NARROW
// NARROW-LABEL: @weft_wraps(
// NARROW: [[SUM:%.*]] = getelementptr i8, ptr addrspace(5) {{.*}} 131072
// NARROW: [[GENERIC:%.*]] = addrspacecast ptr addrspace(5) [[SUM]] to ptr
// NARROW: call {{.*}} @clear({{.*}}[[GENERIC]])
__attribute__((noinline)) void clear(private int* p) { *p = 0; }
kernel void wraps(global int* x) {
  int own[7] = {1, 2, 3, 4, 5, 6, 7};
  clear(&own[min((short)get_global_id(0) + 32768, 4)]);
  *x = own[*x];
}
