// Loading, decoding, encoding and storing one texel.
//
// Every path here is inlined and vectorised at every call, so there are few: the descriptor's numbers tell
// formats apart. Branches on the descriptor are uniform.
#pragma once

#include "../abi/image_descriptor.h"

typedef constant struct ImageDescriptor* Image;
typedef constant struct TexelFormat* Format;

#define PER_CHANNEL(field) vload4(0, format->field)

// The application's memory is aligned only to a channel, but a GPU's copy to a texel.
#ifdef ON_GPU
#define LOOSE
#else
#define LOOSE __attribute__((aligned(1)))
#endif
typedef ushort loose_ushort LOOSE;
typedef uint loose_uint LOOSE;
typedef uint2 loose_uint2 LOOSE;
typedef uint4 loose_uint4 LOOSE;

HELPER long row_offset(Image image, int y, int z) { return y * image->pitch[0] + z * image->pitch[1]; }

// The word of each channel, in a texel of two words.
HELPER uint4 spread_words(Format format, uint first, uint second) {
  return (uint4)(first, format->hasWideChannels ? second : first, second, second);
}

// Both loads give the word that holds each channel. This one has a constant stride on each path, so that
// work-items with neighbouring `x` share a vector access.
HELPER uint4 load_texel(Image image, int x, int y, int z) {
  global uchar* row = image->data + row_offset(image, y, z);
  uint bytes = image->format.bytes;
  if (bytes == 16) return ((global loose_uint4*)row)[x];
  if (bytes == 8) {
    uint2 words = ((global loose_uint2*)row)[x];
    return spread_words(&image->format, words.x, words.y);
  }
  return bytes == 4 ? ((global loose_uint*)row)[x] : bytes == 2 ? ((global loose_ushort*)row)[x] : row[x];
}

// This one is for scattered texels. It reads only words, for which there are gather instructions.
HELPER uint4 gather_texel(Image image, int x, int y, int z) {
#ifdef ON_GPU
  return load_texel(image, x, y, z);
#endif
  uint bytes = image->format.bytes;
  long offset = row_offset(image, y, z) + x * bytes;
  long start = min(offset, image->lastWord);
  global loose_uint* words = (global loose_uint*)(image->data + start);
  uint first = words[0];
  if (bytes <= 4) return first >> 8 * (uint)(offset - start);
  uint second = words[1];
  if (bytes == 8) return spread_words(&image->format, first, second);
  return (uint4)(first, second, words[2], words[3]);
}

HELPER int4 decode_int(Format format, uint4 words) {
  uint4 extended = as_uint4(as_int4(words << PER_CHANNEL(left)) >> as_int4(PER_CHANNEL(right)));
  return as_int4((extended & PER_CHANNEL(keep)) | PER_CHANNEL(absent));
}

HELPER uint4 decode_uint(Format format, uint4 words) { return as_uint4(decode_int(format, words)); }

HELPER float4 decode_float(Format format, uint4 words) {
  int4 bits = decode_int(format, words);
  if (format->encoding == FloatChannel) return as_float4(bits);
  if (format->encoding == HalfChannel) return convert_float4(as_half4(convert_short4(bits)));
  float4 value = convert_float4(bits) * PER_CHANNEL(step);
  if (RARELY(format->encoding == SrgbChannel)) {
    constant const float* table = format->srgbTable;
    return (float4)(table[bits.x], table[bits.y], table[bits.z], value.w);
  }
  return value < -1.0f ? -1.0f : value;
}

HELPER uint4 encode(Format format, int4 colour) {
  return as_uint4(min(max(colour, format->lowest), (int)format->highest));
}

HELPER uint4 encode(Format format, uint4 colour) { return min(colour, format->highest); }

HELPER uint4 encode(Format format, float4 colour) {
  if (format->encoding == FloatChannel) return as_uint4(colour);
  if (format->encoding == HalfChannel) return convert_uint4(as_ushort4(convert_half4(colour)));
  float lowest = format->lowest;
  colour = colour == colour ? colour : 0.0f;
  colour = colour < lowest ? lowest : colour;
  colour = colour > 1.0f ? 1.0f : colour;
  return as_uint4(convert_int4(rint(colour * PER_CHANNEL(unit))));
}

HELPER uint4 encode(Format format, half4 colour) { return encode(format, convert_float4(colour)); }

// A depth.
HELPER uint4 encode(Format format, float depth) { return encode(format, (float4)(depth, 0, 0, 0)); }

HELPER void store_texel(Image image, int x, int y, int z, uint4 channels) {
  Format format = &image->format;
  uint4 fields = (channels & PER_CHANNEL(mask)) << PER_CHANNEL(shift);
  global uchar* row = image->data + row_offset(image, y, z);
  uint upper = fields.z | fields.w, whole = fields.x | fields.y | upper;
  if (format->bytes == 16) {
    ((global loose_uint4*)row)[x] = fields;
  } else if (format->bytes == 8) {
    uint green_above = format->hasWideChannels ? fields.y : 0;
    ((global loose_uint2*)row)[x] = (uint2)(fields.x | (fields.y ^ green_above), upper | green_above);
  } else if (format->bytes == 4) {
    ((global loose_uint*)row)[x] = whole;
  } else if (format->bytes == 2) {
    ((global loose_ushort*)row)[x] = whole;
  } else {
    row[x] = whole;
  }
}
