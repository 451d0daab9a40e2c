// What a kernel's image and sampler arguments are. This header is both C++ and OpenCL C. As in abi.h, a field
// may be appended, but none may move.
#pragma once

#ifdef __cplusplus
#define WEFT_IN_SPACE(space)
#define WEFT_INLINE inline
namespace weft::abi {
#else
#define WEFT_IN_SPACE(space) space
#define WEFT_INLINE static inline __attribute__((always_inline))
#endif

/// How a channel's bits stand for a number.
enum ChannelEncoding { IntegerChannel, NormalisedChannel, SrgbChannel, HalfChannel, FloatChannel };

/// A format as arithmetic, so that one path of code serves many. Each array has an element for red, green,
/// blue and alpha. A channel lies within one 32-bit word of the texel.
struct TexelFormat {
  /// Reading: `(int)(word << left) >> right & keep | absent`. That extends signs, and gives the channels
  /// that the format lacks their default.
  unsigned left[4];
  unsigned right[4];
  unsigned keep[4];
  unsigned absent[4];
  /// Writing: `(value & mask) << shift`. The mask is zero for a channel that is not stored.
  unsigned mask[4];
  unsigned shift[4];
  /// The value that stands for 1 in a normalised channel, and its reciprocal.
  float unit[4];
  float step[4];
  /// The range of an integer channel. `lowest` is also that of a normalised one: 0 or -1.
  int lowest;
  unsigned highest;
  unsigned bytes;
  /// Each channel has a word to itself.
  unsigned hasWideChannels;
  /// A `ChannelEncoding`.
  unsigned encoding;
  /// The API's names for the format.
  unsigned order;
  unsigned dataType;
  /// The linear values of the 256 sRGB codes.
  WEFT_IN_SPACE(constant) const float* srgbTable;
};

/// An image argument is the address of one of these, which does not change while the kernel runs.
struct ImageDescriptor {
  WEFT_IN_SPACE(global) unsigned char* data;
  /// Along each coordinate, so the last axis of an array counts its layers. Unused axes have size 1.
  int size[3];
  /// The bytes of a step along the second and third axes.
  long pitch[2];
  /// The highest offset from `data` at which four bytes can be read.
  long lastWord;
  struct TexelFormat format;
};

/// On a GPU that has textures, the descriptor is followed by one for each linear sampler: at the index that
/// `SamplerModeMask` leaves of its bits. Only those that the kernel needs are sure to be there.
enum { TextureCount = 16 };
/// A 1D image is a texture of one row.
enum TextureShape { PlaneTexture, LayeredTexture, VolumeTexture };

/// Whether a texture filters a format precisely enough. Its weights have 8 bits, which is too coarse for
/// signed numbers in three dimensions, and the hardware also rounds signed and sRGB channels.
WEFT_INLINE bool suitsTextures(WEFT_IN_SPACE(constant) const struct TexelFormat* format, bool isVolume) {
  // Its channels are packed in a way that textures lack.
  const unsigned rgbOrder = 0x10B4;
  bool isFloat = format->encoding == HalfChannel || format->encoding == FloatChannel;
  bool isFraction = format->encoding == NormalisedChannel && format->lowest == 0 && format->order != rgbOrder;
  return isFraction || (isFloat && !isVolume);
}

/// A sampler argument is a word with these bits: the values of OpenCL C's CLK_ constants.
enum SamplerBits {
  SamplerNormalised = 1,
  SamplerAddressNone = 0,
  SamplerClampToEdge = 2,
  SamplerClamp = 4,
  SamplerRepeat = 6,
  SamplerMirroredRepeat = 8,
  SamplerAddressMask = 14,
  SamplerModeMask = 15,
  SamplerNearest = 16,
  SamplerLinear = 32,
};

#ifdef __cplusplus
} // namespace weft::abi
#endif
#undef WEFT_IN_SPACE
#undef WEFT_INLINE
