// The reads and writes of every type of image. NAMED gives each function's name, and FILTERED reads floats.
#pragma once

#include "library/sampling.h"

BUILTIN global void* __weft_reinterpret(sampler_t sampler);
HELPER uint bits_of(sampler_t sampler) { return (size_t)__weft_reinterpret(sampler); }

HELPER Position widen(int at) { return (Position){at, 0, 0}; }
HELPER Position widen(int2 at) { return (Position){at.x, at.y, 0}; }
HELPER Position widen(int4 at) { return (Position){at.x, at.y, at.z}; }
HELPER float4 widen(float at) { return (float4)(at, 0, 0, 0); }
HELPER float4 widen(float2 at) { return (float4)(at, 0, 0); }
HELPER float4 widen(float4 at) { return at; }

// Each type's suffix of coordinates, filtered dimensions, whether it has layers, and what a texel is.
#define EACH_SAMPLED_IMAGE(define, access)                                                                   \
  define(access image1d_t, , 1, false, COLOUR) define(access image1d_array_t, 2, 1, true, COLOUR)            \
      define(access image2d_t, 2, 2, false, COLOUR) define(access image2d_array_t, 4, 2, true, COLOUR)       \
          define(access image2d_depth_t, 2, 2, false, DEPTH)                                                 \
              define(access image2d_array_depth_t, 4, 2, true, DEPTH)                                        \
                  define(access image3d_t, 4, 3, false, COLOUR)
#define EACH_IMAGE(define, access)                                                                           \
  EACH_SAMPLED_IMAGE(define, access) define(access image1d_buffer_t, , 1, false, COLOUR)

// As constant memory, the descriptor is known not to change when the kernel stores.
#define DESCRIBE(type, ...)                                                                                  \
  BUILTIN global void* __weft_reinterpret(type image);                                                       \
  HELPER Image describe(type image) { return (Image)(size_t)__weft_reinterpret(image); }
EACH_IMAGE(DESCRIBE, read_only)
EACH_IMAGE(DESCRIBE, write_only)
EACH_IMAGE(DESCRIBE, read_write)

// `parameters` is a function's list, and the rest are the arguments that find its texel.
#define READ_COLOUR(parameters, ...)                                                                         \
  BUILTIN float4 NAMED(read_imagef) parameters { return FILTERED(__VA_ARGS__); }                             \
  BUILTIN half4 NAMED(read_imageh) parameters { return convert_half4(FILTERED(__VA_ARGS__)); }               \
  BUILTIN int4 NAMED(read_imagei) parameters {                                                               \
    return decode_int(&describe(image)->format, nearest_texel(__VA_ARGS__));                                 \
  }                                                                                                          \
  BUILTIN uint4 NAMED(read_imageui) parameters {                                                             \
    return decode_uint(&describe(image)->format, nearest_texel(__VA_ARGS__));                                \
  }
#define READ_DEPTH(parameters, ...)                                                                          \
  BUILTIN float NAMED(read_imagef) parameters { return FILTERED(__VA_ARGS__).x; }

#define SAMPLED_READS(type, width, dimensions, is_array, texel)                                              \
  READ_##texel((type image, sampler_t sampler, int##width at), describe(image),                              \
               (Geometry){dimensions, is_array}, bits_of(sampler), widen(at))                                \
      READ_##texel((type image, sampler_t sampler, float##width at), describe(image),                        \
                   (Geometry){dimensions, is_array}, bits_of(sampler), widen(at))
#define PLAIN_READS(type, width, dimensions, is_array, texel)                                                \
  READ_##texel((type image, int##width at), describe(image), (Geometry){dimensions, is_array},               \
               SamplerAddressNone, widen(at))

EACH_SAMPLED_IMAGE(SAMPLED_READS, read_only)
EACH_IMAGE(PLAIN_READS, read_only)
EACH_IMAGE(PLAIN_READS, read_write)

#define WRITE(name, value_type, type, width, ...)                                                            \
  BUILTIN void NAMED(name)(type image, int##width at, value_type value) {                                    \
    write_texel(describe(image), (Geometry){__VA_ARGS__}, widen(at),                                         \
                encode(&describe(image)->format, value));                                                    \
  }
#define WRITE_COLOUR(...)                                                                                    \
  WRITE(write_imagef, float4, __VA_ARGS__)                                                                   \
  WRITE(write_imageh, half4, __VA_ARGS__)                                                                    \
  WRITE(write_imagei, int4, __VA_ARGS__)                                                                     \
  WRITE(write_imageui, uint4, __VA_ARGS__)
#define WRITE_DEPTH(...) WRITE(write_imagef, float, __VA_ARGS__)
#define WRITES(type, width, dimensions, is_array, texel) WRITE_##texel(type, width, dimensions, is_array)

EACH_IMAGE(WRITES, write_only)
EACH_IMAGE(WRITES, read_write)
