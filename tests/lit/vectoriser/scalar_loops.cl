// A scalar work-item's own loop gets vectors only where its accesses are not scattered.
// DEFINE: %{run} = weftc %s --target=x86-64-v4 --schedule=width=1 -emit-llvm

// RUN: %{run} -DSTRIDE=1 | FileCheck %s --check-prefix=ROW
// ROW: fmul <{{[0-9]+}} x double>
// RUN: %{run} -DSTRIDE=25 | FileCheck %s --check-prefix=SCATTERED --implicit-check-not='x double>'
// SCATTERED: fmul double

kernel void k(global double* restrict to, global const double* restrict from, long n) {
  long start = get_global_id(0) * n * STRIDE;
  for (long i = 0; i < n; ++i) to[start + i * STRIDE] = from[start + i * STRIDE] * 3;
}
