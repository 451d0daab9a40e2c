// From coordinates to texels: addressing modes and filters.
//
// A `Geometry` is a constant at every use, and a sampler usually is, so most of this folds away. No
// coordinate leads outside the image, not even where OpenCL leaves the result undefined.
#pragma once

#include "library/texel.h"

typedef struct {
  /// The axes that are filtered.
  int dimensions;
  /// One more axis picks a layer.
  bool is_array;
} Geometry;

typedef struct {
  int x, y, z;
} Position;

HELPER bool has_axis(Geometry geometry, int axis) { return axis < geometry.dimensions + geometry.is_array; }

HELPER bool addresses_by(uint sampler, uint mode) { return (sampler & SamplerAddressMask) == mode; }

// The index of the nearest texel on an axis. Clears `inside` if the border colour takes its place.
HELPER int confine(Image image, Geometry geometry, uint sampler, int axis, int index, bool* inside) {
  if (!has_axis(geometry, axis)) return 0;
  int nearest = max(min(index, image->size[axis] - 1), 0);
  if (axis < geometry.dimensions) *inside &= (nearest == index) | !addresses_by(sampler, SamplerClamp);
  return nearest;
}

// Words of zero decode to the border colour of every format.
#define FETCH(load, at)                                                                                      \
  bool inside = true;                                                                                        \
  int x = confine(image, geometry, sampler, 0, at.x, &inside);                                               \
  int y = confine(image, geometry, sampler, 1, at.y, &inside);                                               \
  int z = confine(image, geometry, sampler, 2, at.z, &inside);                                               \
  return load(image, x, y, z) & (inside ? ~0U : 0U)

HELPER uint4 nearest_texel(Image image, Geometry geometry, uint sampler, Position at) {
  FETCH(load_texel, at);
}

HELPER int wrap(Image image, Geometry geometry, int axis, int index) {
  if (axis >= geometry.dimensions) return index;
  int size = image->size[axis];
  return index < 0 ? index + size : index >= size ? index - size : index;
}

// For an index that is at most one step outside a repeating image.
HELPER uint4 sampled_texel(Image image, Geometry geometry, uint sampler, Position at) {
  if (addresses_by(sampler, SamplerRepeat))
    at = (Position){wrap(image, geometry, 0, at.x), wrap(image, geometry, 1, at.y),
                    wrap(image, geometry, 2, at.z)};
  FETCH(gather_texel, at);
}

// The first texel that a coordinate touches on an axis, and in `fraction` the weight of the next.
HELPER int locate(Image image, Geometry geometry, uint sampler, int axis, float coordinate, float* fraction) {
  *fraction = 0;
  if (!has_axis(geometry, axis)) return 0;
  float size = image->size[axis], whole;
  if (axis == geometry.dimensions) {
    whole = rint(coordinate);
  } else {
    if (addresses_by(sampler, SamplerRepeat))
      coordinate -= floor(coordinate);
    else if (addresses_by(sampler, SamplerMirroredRepeat))
      coordinate = fabs(coordinate - 2 * rint(0.5f * coordinate));
    coordinate *= sampler & SamplerNormalised ? size : 1.0f;
    coordinate -= sampler & SamplerLinear ? 0.5f : 0.0f;
    whole = floor(coordinate);
    *fraction = coordinate - whole;
  }
  whole = whole > -2.0f ? whole : -2.0f;
  return convert_int(whole < size ? whole : size);
}

HELPER Position locate(Image image, Geometry geometry, uint sampler, float4 at, float* a, float* b,
                       float* c) {
  return (Position){locate(image, geometry, sampler, 0, at.x, a),
                    locate(image, geometry, sampler, 1, at.y, b),
                    locate(image, geometry, sampler, 2, at.z, c)};
}

HELPER uint4 nearest_texel(Image image, Geometry geometry, uint sampler, float4 at) {
  float unused;
  sampler &= ~SamplerLinear;
  return sampled_texel(image, geometry, sampler,
                       locate(image, geometry, sampler, at, &unused, &unused, &unused));
}

// The weight, along one axis, of a corner of the filter's box. Moves `index` to that corner.
HELPER float step_to_corner(Geometry geometry, int axis, int corner, float fraction, int* index) {
  if (axis >= geometry.dimensions) return 1;
  int is_far = corner >> axis & 1;
  *index += is_far;
  return is_far ? fraction : 1 - fraction;
}

// The nearest filter is the first corner alone, so a sampler that is an argument costs no second copy.
HELPER float4 filtered(Image image, Geometry geometry, uint sampler, float4 coordinates) {
  float a, b, c;
  Position first = locate(image, geometry, sampler, coordinates, &a, &b, &c);
  bool is_linear = sampler & SamplerLinear;
  float4 sum = -0.0f;
  int corner = 0;
#pragma nounroll
  do {
    Position at = first;
    float weight = step_to_corner(geometry, 0, corner, a, &at.x) *
                   step_to_corner(geometry, 1, corner, b, &at.y) *
                   step_to_corner(geometry, 2, corner, c, &at.z);
    float4 texel = decode_float(&image->format, sampled_texel(image, geometry, sampler, at));
    sum += (is_linear ? weight : 1.0f) * texel;
  } while (is_linear && ++corner < 1 << geometry.dimensions);
  return sum;
}

// Integer coordinates allow only the nearest filter.
HELPER float4 filtered(Image image, Geometry geometry, uint sampler, Position at) {
  return decode_float(&image->format, nearest_texel(image, geometry, sampler, at));
}

// A write outside the image is dropped, as it is on graphics hardware.
HELPER void write_texel(Image image, Geometry geometry, Position at, uint4 channels) {
  int y = has_axis(geometry, 1) ? at.y : 0, z = has_axis(geometry, 2) ? at.z : 0;
  if ((at.x >= 0) & (at.x < image->size[0]) & ((uint)y < image->size[1]) & ((uint)z < image->size[2]))
    store_texel(image, at.x, y, z, channels);
}
