#include "image/serialise.h"

#include "abi/amdgcn.h"
#include "abi/cpu.h"
#include "abi/gpu.h"
#include "image/schema.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_set>

namespace weft::image {
namespace {

static_assert(std::endian::native == std::endian::little, "the header is stored as it lies in memory");

// The high first byte and the line ending expose a transfer in text mode.
constexpr std::string_view magic = "\x89WEFT\r\n\x1a";
constexpr size_t checksumOffset = magic.size();
constexpr size_t versionOffset = checksumOffset + sizeof(Hash);
constexpr size_t bodyOffset = versionOffset + sizeof(formatVersion);

static_assert(bodyOffset == envelopeBytes);

/// Each kernel object and each launch has a copy. Devices promise 4 KiB at most.
constexpr uint32_t mostArgumentBytes = 1 << 20;
/// More than a process can map, and little enough that sums of such sizes do not wrap.
constexpr uint64_t mostMemoryBytes = uint64_t{1} << 61;

bool isConsistent(const KernelCode& code) {
  return code.vectorDimension <= 2 && code.vectorWidth != 0 && code.subGroupSize != 0 &&
         code.cpu.jammedRows != 0 && code.localBytes <= mostMemoryBytes &&
         code.cpu.workspaceBytes <= mostMemoryBytes;
}

bool isConsistent(const KernelInfo& kernel) {
  auto isAllOrNothing = [](const std::array<uint32_t, 3>& sizes) {
    return std::ranges::count(sizes, 0U) % 3 == 0;
  };
  if (!isAllOrNothing(kernel.requiredLocalSize) ||
      (kernel.autorunCopies[0] != 0 && !kernel.arguments.empty()))
    return false;
  return std::ranges::all_of(kernel.arguments, [&](const KernelArgument& argument) {
    return uint64_t{argument.offset} + argument.size <= kernel.argumentBytes &&
           (argument.kind == ArgumentKind::Value || argument.size == sizeof(uint64_t));
  });
}

bool isConsistent(const Image& image) {
  std::unordered_set<std::string_view> names{abi::constructorKernel};
  for (const KernelInfo& kernel : image.kernels)
    if (!isConsistent(kernel) || !names.insert(kernel.name).second) return false;
  for (const NativeCode& native : image.natives)
    for (const KernelCode& code : native.kernels)
      if (!names.contains(code.name) || !isConsistent(code)) return false;
  return std::ranges::all_of(image.models,
                             [](const Model& model) { return model.megahertz != 0 && model.busBytes >= 8; });
}

bool isForGpu(const NativeCode& native) {
  return native.triple == abi::nvptxTriple || native.triple == abi::amdgcnTriple;
}

/// Fills in what earlier releases stored in another form.
void migrate(Image& image) {
  for (NativeCode& native : image.natives)
    for (KernelCode& code : native.kernels)
      (isForGpu(native) ? code.cpu.fusesGroups : code.gpu.ignoresGroups) = false;
  constexpr std::string_view option = "--channel-depths=";
  if (size_t at = image.options.find(option);
      at != std::string::npos && image.channelDepths == DepthModel::Unstated)
    image.channelDepths = depthModelNamed(image.options.substr(at + option.size()));
}

} // namespace

std::string serialise(const Image& image) {
  std::string bytes(magic);
  bytes.resize(bodyOffset);
  std::memcpy(&bytes[versionOffset], &formatVersion, sizeof formatVersion);
  bytes += wire::encode(image);
  Hash checksum = hashOf(std::string_view(bytes).substr(versionOffset));
  std::memcpy(&bytes[checksumOffset], &checksum, sizeof checksum);
  return bytes;
}

bool hasImageMagic(std::string_view bytes) { return bytes.starts_with(magic); }

std::optional<Image> deserialise(std::string_view bytes, std::string* error) {
  auto refuse = [&](const char* reason) {
    if (error) *error = reason;
    return std::nullopt;
  };
  if (!hasImageMagic(bytes)) return refuse("not a Weft image");
  if (bytes.size() < bodyOffset) return refuse("the image is truncated");

  Hash checksum;
  std::memcpy(&checksum, &bytes[checksumOffset], sizeof checksum);
  if (checksum != hashOf(bytes.substr(versionOffset))) return refuse("the image is damaged or truncated");

  uint32_t version = 0;
  std::memcpy(&version, &bytes[versionOffset], sizeof version);
  if (version > formatVersion) return refuse("the image needs a newer release of Weft");

  Image image;
  if (!wire::decode(bytes.substr(bodyOffset), image) || !isConsistent(image))
    return refuse("the image is malformed");
  for (const KernelInfo& kernel : image.kernels)
    if (kernel.argumentBytes > mostArgumentBytes) return refuse("a kernel's arguments take more than 1 MiB");
  migrate(image);
  return image;
}

} // namespace weft::image
