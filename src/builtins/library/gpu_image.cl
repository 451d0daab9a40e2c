// The reads and writes of images on GPUs, where a linear filter goes through a texture.
#define ON_GPU
#include "library/sampling.h"
#include "primitives.h"

HELPER float4 in_colour_order(Format format, float4 texel) {
  switch (format->order) {
  case CLK_R:
  case CLK_DEPTH: return (float4)(texel.x, 0, 0, 1);
  case CLK_A: return (float4)(0, 0, 0, texel.x);
  case CLK_RG: return (float4)(texel.xy, 0, 1);
  case CLK_INTENSITY: return texel.xxxx;
  case CLK_LUMINANCE: return (float4)(texel.xxx, 1);
  case CLK_BGRA: return texel.zyxw;
  case CLK_ARGB: return texel.yzwx;
  case CLK_ABGR: return texel.wzyx;
  default: return texel;
  }
}

HELPER float4 filtered_on_gpu(Image image, Geometry geometry, uint sampler, float4 at) {
  if (!(sampler & SamplerLinear) || !__weft_has_textures() ||
      !suitsTextures(&image->format, geometry.dimensions == 3))
    return filtered(image, geometry, sampler, at);
  float unused;
  int layer =
      locate(image, geometry, sampler, geometry.dimensions, geometry.dimensions == 1 ? at.y : at.z, &unused);
  bool inside = true;
  if (geometry.is_array)
    at.z = as_float(confine(image, geometry, sampler, geometry.dimensions, layer, &inside));
  uint shape = geometry.is_array ? LayeredTexture : geometry.dimensions == 3 ? VolumeTexture : PlaneTexture;
  return in_colour_order(&image->format, __weft_filter_texture(image, sampler, shape, at.x,
                                                               geometry.dimensions == 1 ? 0.5f : at.y, at.z));
}

HELPER float4 filtered_on_gpu(Image image, Geometry geometry, uint sampler, Position at) {
  return filtered(image, geometry, sampler, at);
}

#define NAMED(name) gpu_##name
#define FILTERED filtered_on_gpu
#include "library/image_access.h"
