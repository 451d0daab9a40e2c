// Scales the four channels of each pixel. The remedy says that the buffers do not overlap.
#ifdef REMEDY
#define RESTRICT restrict
#else
#define RESTRICT
#endif
kernel void gain(global float* RESTRICT out, global const float* RESTRICT in, float factor) {
  int pixel = get_global_id(0);
  for (int channel = 0; channel < 4; ++channel)
    out[4 * pixel + channel] = factor * in[4 * pixel + channel];
}
