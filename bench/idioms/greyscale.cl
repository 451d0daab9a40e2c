// The luminance of RGBA pixels, with a gamma curve.
kernel void greyscale(global uchar* grey, global const uchar4* pixels, float gamma) {
  size_t i = get_global_id(0);
  float luminance = dot(convert_float4(pixels[i]), (float4)(0.299f, 0.587f, 0.114f, 0)) / 255;
  grey[i] = convert_uchar_sat_rte(255 * pow(luminance, gamma));
}
