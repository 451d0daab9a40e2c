#include "image/texel_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <initializer_list>

namespace weft::image {
namespace {

constexpr int missing = -1;

struct Order {
  cl_channel_order name;
  std::string_view text;
  unsigned count;
  /// Where in the texel red, green, blue and alpha come from. Of two with one place, the first is written.
  std::array<int, 4> places;
};

constexpr std::array orders{
    Order{CL_R, "R", 1, {0, missing, missing, missing}},
    Order{CL_A, "A", 1, {missing, missing, missing, 0}},
    Order{CL_RG, "RG", 2, {0, 1, missing, missing}},
    Order{CL_RGB, "RGB", 3, {2, 1, 0, missing}},
    Order{CL_RGBA, "RGBA", 4, {0, 1, 2, 3}},
    Order{CL_BGRA, "BGRA", 4, {2, 1, 0, 3}},
    Order{CL_ARGB, "ARGB", 4, {1, 2, 3, 0}},
    Order{CL_ABGR, "ABGR", 4, {3, 2, 1, 0}},
    Order{CL_INTENSITY, "INTENSITY", 1, {0, 0, 0, 0}},
    Order{CL_LUMINANCE, "LUMINANCE", 1, {0, 0, 0, missing}},
    Order{CL_DEPTH, "DEPTH", 1, {0, missing, missing, missing}},
    Order{CL_sRGBA, "sRGBA", 4, {0, 1, 2, 3}},
    Order{CL_sBGRA, "sBGRA", 4, {2, 1, 0, 3}},
};

struct DataType {
  cl_channel_type name;
  std::string_view text;
  abi::ChannelEncoding encoding;
  bool isSigned;
  /// Of each place in the texel, from the lowest.
  std::array<unsigned, 4> bits;
};

constexpr DataType plain(cl_channel_type name, std::string_view text, abi::ChannelEncoding encoding,
                         bool isSigned, unsigned bits) {
  return {name, text, encoding, isSigned, {bits, bits, bits, bits}};
}

constexpr std::array dataTypes{
    plain(CL_UNORM_INT8, "UNORM_INT8", abi::NormalisedChannel, false, 8),
    plain(CL_UNORM_INT16, "UNORM_INT16", abi::NormalisedChannel, false, 16),
    plain(CL_SNORM_INT8, "SNORM_INT8", abi::NormalisedChannel, true, 8),
    plain(CL_SNORM_INT16, "SNORM_INT16", abi::NormalisedChannel, true, 16),
    plain(CL_UNSIGNED_INT8, "UNSIGNED_INT8", abi::IntegerChannel, false, 8),
    plain(CL_UNSIGNED_INT16, "UNSIGNED_INT16", abi::IntegerChannel, false, 16),
    plain(CL_UNSIGNED_INT32, "UNSIGNED_INT32", abi::IntegerChannel, false, 32),
    plain(CL_SIGNED_INT8, "SIGNED_INT8", abi::IntegerChannel, true, 8),
    plain(CL_SIGNED_INT16, "SIGNED_INT16", abi::IntegerChannel, true, 16),
    plain(CL_SIGNED_INT32, "SIGNED_INT32", abi::IntegerChannel, true, 32),
    plain(CL_HALF_FLOAT, "HALF_FLOAT", abi::HalfChannel, false, 16),
    plain(CL_FLOAT, "FLOAT", abi::FloatChannel, false, 32),
    DataType{CL_UNORM_SHORT_565, "UNORM_SHORT_565", abi::NormalisedChannel, false, {5, 6, 5, 0}},
    DataType{CL_UNORM_SHORT_555, "UNORM_SHORT_555", abi::NormalisedChannel, false, {5, 5, 5, 0}},
    DataType{CL_UNORM_INT_101010, "UNORM_INT_101010", abi::NormalisedChannel, false, {10, 10, 10, 0}},
};

bool isAmong(cl_uint name, std::initializer_list<cl_uint> names) {
  return std::ranges::find(names, name) != names.end();
}

bool isSrgb(cl_channel_order order) { return isAmong(order, {CL_sRGB, CL_sRGBx, CL_sRGBA, CL_sBGRA}); }

const float* srgbTable() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (size_t code = 0; code < values.size(); ++code) {
      double level = code / 255.0;
      values[code] = level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
    }
    return values;
  }();
  return table.data();
}

unsigned bitsOfOne(abi::ChannelEncoding encoding) {
  if (encoding == abi::FloatChannel) return std::bit_cast<unsigned>(1.0F);
  return encoding == abi::HalfChannel ? cl_half_from_float(1, CL_HALF_RTE) : 1;
}

unsigned bitsBelow(const DataType& type, unsigned place) {
  unsigned total = 0;
  for (unsigned i = 0; i < place; ++i) total += type.bits[i];
  return total;
}

unsigned encodeChannel(const abi::TexelFormat& format, size_t channel, unsigned bits) {
  auto value = std::bit_cast<float>(bits);
  switch (format.encoding) {
  case abi::FloatChannel: return bits;
  case abi::HalfChannel: return cl_half_from_float(value, CL_HALF_RTE);
  case abi::IntegerChannel:
    if (format.lowest == 0) return std::min(bits, format.highest);
    return std::clamp<int>(bits, format.lowest, format.highest);
  default:
    value = std::isnan(value) ? 0 : std::clamp<float>(value, format.lowest, 1);
    if (format.encoding == abi::SrgbChannel && channel != 3)
      return std::lround(255 *
                         (value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055));
    return std::lrint(value * format.unit[channel]);
  }
}

} // namespace

bool isValidFormat(const cl_image_format& format) {
  auto [order, type] = format;
  if (type == CL_UNORM_INT_101010_2) return order == CL_RGBA;
  if (std::ranges::count(dataTypes, type, &DataType::name) == 0) return false;
  if (isAmong(type, {CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010}))
    return isAmong(order, {CL_RGB, CL_RGBx});
  if (isSrgb(order)) return type == CL_UNORM_INT8;
  if (order == CL_DEPTH) return isAmong(type, {CL_UNORM_INT16, CL_FLOAT});
  if (isAmong(order, {CL_BGRA, CL_ARGB, CL_ABGR}))
    return isAmong(type, {CL_UNORM_INT8, CL_SNORM_INT8, CL_UNSIGNED_INT8, CL_SIGNED_INT8});
  if (isAmong(order, {CL_INTENSITY, CL_LUMINANCE}))
    return std::ranges::find(dataTypes, type, &DataType::name)->encoding != abi::IntegerChannel;
  return isAmong(order, {CL_R, CL_Rx, CL_A, CL_RG, CL_RGx, CL_RA, CL_RGBA});
}

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, bool isWritten) {
  std::vector<cl_image_format> formats;
  for (const Order& order : orders) {
    if (isWritten && isSrgb(order.name)) continue;
    if (order.name == CL_DEPTH && !isAmong(type, {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY}))
      continue;
    for (const DataType& dataType : dataTypes)
      if (isValidFormat({order.name, dataType.name})) formats.push_back({order.name, dataType.name});
  }
  return formats;
}

abi::TexelFormat describeFormat(const cl_image_format& name) {
  const Order& order = *std::ranges::find(orders, name.image_channel_order, &Order::name);
  const DataType& type = *std::ranges::find(dataTypes, name.image_channel_data_type, &DataType::name);
  abi::TexelFormat format{};
  format.order = order.name;
  format.dataType = type.name;
  format.bytes = std::bit_ceil(bitsBelow(type, order.count)) / 8;
  format.hasWideChannels = type.bits[0] == 32;
  format.encoding = isSrgb(order.name) ? abi::SrgbChannel : type.encoding;
  format.srgbTable = isSrgb(order.name) ? srgbTable() : nullptr;
  format.highest = ~0U >> (32 - type.bits[0] + type.isSigned);
  if (type.isSigned) format.lowest = type.encoding == abi::IntegerChannel ? ~format.highest : -1;

  for (size_t i = 0; i < 4; ++i) {
    int place = order.places[i];
    format.unit[i] = format.step[i] = 1;
    if (place == missing) continue;
    unsigned bits = type.bits[place];
    unsigned mask = ~0U >> (32 - bits);
    format.shift[i] = bitsBelow(type, place) % 32;
    format.mask[i] = std::ranges::find(order.places, place) == order.places.begin() + i ? mask : 0;
    format.right[i] = 32 - bits;
    format.left[i] = format.right[i] - format.shift[i];
    format.keep[i] = type.isSigned ? ~0U : mask;
    format.unit[i] = mask >> type.isSigned;
    format.step[i] = 1 / format.unit[i];
  }
  if (order.places[3] == missing) format.absent[3] = bitsOfOne(type.encoding);
  return format;
}

std::string nameOfFormat(uint64_t code) {
  cl_image_format format = formatWithCode(code);
  const auto* order = std::ranges::find(orders, format.image_channel_order, &Order::name);
  if (order == orders.end() || !isValidFormat(format)) return {};
  const auto* type = std::ranges::find(dataTypes, format.image_channel_data_type, &DataType::name);
  return type == dataTypes.end() ? "" : std::string(order->text).append(":").append(type->text);
}

std::optional<uint64_t> codeOfFormat(std::string_view name) {
  for (const cl_image_format& format : supportedFormats(CL_MEM_OBJECT_IMAGE2D, false))
    if (uint64_t code = codeOf(describeFormat(format)); nameOfFormat(code) == name) return code;
  return std::nullopt;
}

Texel encodeTexel(const abi::TexelFormat& format, const void* colour) {
  std::array<unsigned, 4> channels{};
  std::memcpy(channels.data(), colour, format.order == CL_DEPTH ? sizeof(float) : sizeof channels);
  std::array<unsigned, 4> words{};
  for (size_t i = 0; i < 4; ++i) {
    size_t word = format.bytes <= 4 ? 0 : format.hasWideChannels ? i : i / 2;
    words[word] |= (encodeChannel(format, i, channels[i]) & format.mask[i]) << format.shift[i];
  }
  return std::bit_cast<Texel>(words);
}

} // namespace weft::image
