// The Q matrix of non-Cartesian MRI: a sum of complex exponentials for each voxel.
typedef struct {
  float x, y, z, magnitude;
} Sample;

kernel void mri_q(global float2* q, global const float* x, global const float* y, global const float* z,
                  constant Sample* samples, int count) {
  int voxel = get_global_id(0);
  float real = 0, imaginary = 0;
  for (int k = 0; k < count; ++k) {
    float phase = 2 * M_PI_F * (samples[k].x * x[voxel] + samples[k].y * y[voxel] + samples[k].z * z[voxel]);
    real += samples[k].magnitude * cos(phase);
    imaginary += samples[k].magnitude * sin(phase);
  }
  q[voxel] = (float2)(real, imaginary);
}
