// The image functions, for every type of image and access.
#define NAMED(name) name
#define FILTERED filtered
#include "library/image_access.h"

// Clang calls this for a sampler that is a constant.
global void* __translate_sampler_initializer(int bits) { return (global void*)(size_t)bits; }

#define COMMON_QUERIES(type, ...)                                                                            \
  BUILTIN int get_image_width(type image) { return describe(image)->size[0]; }                               \
  BUILTIN int get_image_channel_order(type image) { return describe(image)->format.order; }                  \
  BUILTIN int get_image_channel_data_type(type image) { return describe(image)->format.dataType; }
#define PLANE_QUERIES(type)                                                                                  \
  BUILTIN int get_image_height(type image) { return describe(image)->size[1]; }                              \
  BUILTIN int2 get_image_dim(type image) { return vload2(0, describe(image)->size); }
#define VOLUME_QUERIES(type)                                                                                 \
  BUILTIN int get_image_height(type image) { return describe(image)->size[1]; }                              \
  BUILTIN int get_image_depth(type image) { return describe(image)->size[2]; }                               \
  BUILTIN int4 get_image_dim(type image) { return (int4)(vload3(0, describe(image)->size), 0); }
#define ARRAY_QUERY(type, axis)                                                                              \
  BUILTIN size_t get_image_array_size(type image) { return describe(image)->size[axis]; }
#define QUERIES(access)                                                                                      \
  EACH_IMAGE(COMMON_QUERIES, access)                                                                         \
  PLANE_QUERIES(access image2d_t)                                                                            \
  PLANE_QUERIES(access image2d_depth_t)                                                                      \
  PLANE_QUERIES(access image2d_array_t)                                                                      \
  PLANE_QUERIES(access image2d_array_depth_t)                                                                \
  VOLUME_QUERIES(access image3d_t)                                                                           \
  ARRAY_QUERY(access image1d_array_t, 1)                                                                     \
  ARRAY_QUERY(access image2d_array_t, 2)                                                                     \
  ARRAY_QUERY(access image2d_array_depth_t, 2)

QUERIES(read_only)
QUERIES(write_only)
QUERIES(read_write)
