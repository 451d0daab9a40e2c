// The kernel for run_image.c. Choose what it computes with, for example, -D 'FORMULA=x * x'.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void apply(global float* values) {
  float x = values[get_global_id(0)];
  values[get_global_id(0)] = FORMULA;
}
