#include "image/schema.h"
#include "image/serialise.h"

#include <gtest/gtest.h>

namespace weft::image {
namespace {

using namespace std::string_literals;

/// No field has its default value.
Image sampleImage() {
  KernelArgument argument{"in", "float*", ArgumentKind::Constant, AccessQualifier::ReadOnly, true, true, true,
                          8,    8};
  KernelCode code{"scale",
                  4096,
                  1,
                  16,
                  true,
                  300,
                  UINT64_MAX,
                  8,
                  {true, true, 9, true, {0}, {0}, {{.width = 4, .block = 64}}},
                  {true, true, 4, 1 << 30, 7},
                  {true, true}};
  NativeCode native{"triple",      "cpu",        {"avx", ""}, {true, {4, 5, 6}},   {code},
                    {"sin.f32.8"}, "ELF\0\xff"s, 3,           {{"c", 4, 2, "in"}}, {"k.cl:1"}};
  return {ImageKind::Library, "-g", {{"scale", {argument}, 16, {1, 2, 3}, "hint"}}, "BC\0\xc0"s, {native}};
}

/// An image with a correct checksum around any body.
std::string seal(const std::string& body, uint32_t version = formatVersion) {
  std::string covered = std::string(reinterpret_cast<const char*>(&version), sizeof version) + body;
  Hash checksum = hashOf(covered);
  return "\x89WEFT\r\n\x1a" + std::string(reinterpret_cast<const char*>(&checksum), sizeof checksum) +
         covered;
}

std::string refusal(std::string_view bytes) {
  std::string reason;
  return deserialise(bytes, &reason) ? "accepted" : reason;
}

TEST(Serialise, RoundTrips) {
  EXPECT_EQ(deserialise(serialise(sampleImage())), sampleImage());
  EXPECT_EQ(deserialise(serialise(Image{})), Image{});
}

TEST(Serialise, RefusesEveryTruncationAndExtension) {
  std::string bytes = serialise(sampleImage());
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(deserialise(bytes.substr(0, size))) << size;
  EXPECT_FALSE(deserialise(bytes + '\0'));
}

TEST(Serialise, RefusesEveryFlippedBit) {
  std::string bytes = serialise(sampleImage());
  for (size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] ^= 1 << bit % 8;
    EXPECT_FALSE(deserialise(damaged)) << bit;
  }
}

TEST(Serialise, SaysWhyItRefuses) {
  EXPECT_EQ(refusal("kernel void k() {}"), "not a Weft image");
  EXPECT_EQ(refusal(serialise(sampleImage()).substr(0, 40)), "the image is damaged or truncated");
  EXPECT_EQ(refusal(seal("", formatVersion + 1)), "the image needs a newer release of Weft");
}

TEST(Serialise, ReadsVersionOne) {
  // An object with the options "-g", a kernel "k" with 300 bytes of arguments, and the bitcode "BC".
  std::string body = "\1\1\0\2\2-g\3\10\7\1\1k\3\2\xac\2\4\2BC"s;
  Image expected{ImageKind::Object, "-g", {{"k", {}, 300, {}, ""}}, "BC", {}};
  EXPECT_EQ(deserialise(seal(body, 1)), expected);
}

TEST(Serialise, OneTagHoldsTheFlagOfEitherTarget) {
  Image image = sampleImage();
  image.natives[0].triple = "nvptx64-nvidia-cuda";
  image.natives[0].kernels[0].cpu = {};
  image.natives[0].kernels[0].gpu.ignoresGroups = true;
  EXPECT_EQ(deserialise(serialise(image)), image);
}

TEST(Serialise, TakesTheDepthsOfChannelsFromOlderOptions) {
  Image image = sampleImage();
  image.options = "-g --channel-depths=ignore-depth";
  EXPECT_EQ(deserialise(serialise(image))->channelDepths, DepthModel::IgnoreDepth);
}

TEST(Serialise, SkipsFieldsOfLaterReleases) {
  EXPECT_EQ(deserialise(seal("\x7f\3new" + wire::encode(sampleImage()))), sampleImage());
}

TEST(Serialise, RefusesMalformedFieldsUnderAGoodChecksum) {
  for (const std::string& body : {
           "\1"s,                                       // No length.
           "\2\5abc"s,                                  // A length past the end.
           "\2\xff\xff\xff\xff\xff\xff\xff\xff\xff\1"s, // The largest length.
           "\2\x80\x80\x80\x80\x80\x80\x80\x80\x80\2"s, // A length of 2^64.
           "\1\1\x63"s,                                 // No such kind of image.
           "\3\10\7\3\5\x80\x80\x80\x80\x10"s,          // 2^32 in a 32-bit field.
           "\3\5\4\4\2\1\1"s,                           // One of three local sizes.
       })
    EXPECT_EQ(refusal(seal(body)), "the image is malformed") << testing::PrintToString(body);
}

TEST(Serialise, RefusesAnArgumentOutsideItsBlock) {
  Image image = sampleImage();
  image.kernels[0].arguments[0].offset = UINT32_MAX - 3;
  EXPECT_EQ(refusal(serialise(image)), "the image is malformed");
}

TEST(Serialise, RefusesCodeForAnUnknownKernel) {
  Image image = sampleImage();
  image.natives[0].kernels[0].name = "other";
  EXPECT_EQ(refusal(serialise(image)), "the image is malformed");
}

TEST(Serialise, RefusesSizesThatTheRuntimeCannotComputeWith) {
  using Damage = void (*)(KernelInfo&, KernelCode&);
  for (Damage damage : std::initializer_list<Damage>{
           [](KernelInfo&, KernelCode& code) { code.subGroupSize = 0; },
           [](KernelInfo&, KernelCode& code) { code.localBytes = UINT64_MAX - 1; },
           [](KernelInfo&, KernelCode& code) { code.cpu.workspaceBytes = UINT64_MAX - 1; },
           [](KernelInfo& info, KernelCode&) { info.requiredLocalSize = {4, 0, 1}; },
           [](KernelInfo& info, KernelCode&) { info.autorunCopies = {1, 1, 1}; }, // It has an argument.
       }) {
    Image image = sampleImage();
    damage(image.kernels[0], image.natives[0].kernels[0]);
    EXPECT_EQ(refusal(serialise(image)), "the image is malformed");
  }
}

TEST(Serialise, RefusesAHugeArgumentBlock) {
  Image image = sampleImage();
  image.kernels[0].argumentBytes = 1 << 20;
  EXPECT_EQ(refusal(serialise(image)), "accepted");
  ++image.kernels[0].argumentBytes;
  EXPECT_EQ(refusal(serialise(image)), "a kernel's arguments take more than 1 MiB");
}

TEST(Hash, IsXxh3) { EXPECT_EQ(hashOf("").hex(), "99aa06d3014798d86001c324468d497f"); }

TEST(Hash, KeepsPartsApart) {
  EXPECT_EQ(hashOfParts({"ab", "c"}), hashOfParts({"ab", "c"}));
  EXPECT_NE(hashOfParts({"ab", "c"}), hashOfParts({"a", "bc"}));
}

} // namespace
} // namespace weft::image
