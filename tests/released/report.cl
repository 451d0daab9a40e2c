// Has an entry for each list of the JSON report, and an access that -DSTRIDE=2 makes worse.
#ifndef STRIDE
#define STRIDE 1
#endif

kernel void blend(global float* out, global const float* in, global const int* order, local float* tile) {
  int i = get_global_id(0);
  tile[get_local_id(0)] = in[order[i]];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (tile[0] > in[i]) out[STRIDE * i] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
