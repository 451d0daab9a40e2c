// Scales and shifts pairs of 16-bit numbers. To see the packed instructions: weftc half2.cl -S --target nvptx
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void scale_and_shift(global half2* values, half2 scale, half2 shift) {
  size_t i = get_global_id(0);
  values[i] = fma(values[i], scale, shift);
}
