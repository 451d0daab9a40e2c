kernel void brighten(global uchar* out, global const uchar* in, int step) {
  int pixel = get_global_id(0);
  for (int channel = 0; channel < 3; ++channel)
    out[3 * pixel + channel] = min(in[3 * pixel + channel] + step, 255);
}
