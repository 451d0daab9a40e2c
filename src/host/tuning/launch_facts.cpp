#include "host/tuning/launch_facts.h"

#include "base/os/machine.h"
#include "host/resources.h"
#include "image/texel_format.h"
#include "runtime/memory/image_object.h"

#include <algorithm>
#include <cstring>

namespace weft::host {

using image::FixedArgument;
using image::Variant;

std::array<uint32_t, 3> LaunchFacts::usefulLocalSize() const {
  std::array<uint32_t, 3> size{};
  if (general_.tuning.gainsFromLocalSize && range_.isUniform())
    std::ranges::copy(range_.localSize, size.begin());
  return size;
}

bool LaunchFacts::outgrowsCache() const {
  uint32_t bytes = general_.cpu.streamedBytes;
  return bytes && itemCount(range_.globalSize) > largestCacheBytes() / bytes && areDistinct();
}

std::optional<uint64_t> LaunchFacts::integerAt(uint32_t index) const {
  const std::vector<image::KernelArgument>& declared = kernel_.info().arguments;
  uint64_t value = 0;
  if (index >= declared.size() || declared[index].kind != image::ArgumentKind::Value ||
      declared[index].size > sizeof value)
    return std::nullopt;
  std::memcpy(&value, &kernel_.values()[declared[index].offset], declared[index].size);
  return value;
}

bool LaunchFacts::holds(const FixedArgument& integer) const {
  return integerAt(integer.index) == integer.value;
}

uint64_t LaunchFacts::formatAt(uint32_t index) const {
  const std::vector<image::KernelArgument>& declared = kernel_.info().arguments;
  if (index >= declared.size() || declared[index].kind != image::ArgumentKind::Image) return 0;
  return image::codeOf(static_cast<const ImageObject*>(kernel_.arguments()[index].buffer)->format());
}

std::vector<FixedArgument> LaunchFacts::imageFormats() const {
  std::vector<FixedArgument> formats;
  for (uint32_t index = 0; index < kernel_.arguments().size(); ++index)
    if (uint64_t code = formatAt(index)) formats.push_back({index, code});
  return formats;
}

bool LaunchFacts::hasFormats(const Variant& variant) const {
  return std::ranges::all_of(variant.imageFormats,
                             [&](const FixedArgument& one) { return formatAt(one.index) == one.value; });
}

bool LaunchFacts::isSame(const FixedArgument& buffer) const {
  auto globalAt = [&](uint64_t index) -> const Buffer* {
    bool isGlobal = index < kernel_.arguments().size() &&
                    kernel_.info().arguments[index].kind == image::ArgumentKind::Global;
    return isGlobal ? kernel_.arguments()[index].buffer : nullptr;
  };
  const Buffer* own = globalAt(buffer.index);
  return own && own == globalAt(buffer.value);
}

bool LaunchFacts::areDistinct(const std::vector<FixedArgument>& same) const {
  using enum image::ArgumentKind;
  const auto& arguments = kernel_.arguments();
  auto isOnlyRead = [&](uint32_t index) {
    auto isRead = [&](uint32_t one) {
      return std::ranges::binary_search(general_.tuning.readArguments, one);
    };
    return isRead(index) && std::ranges::all_of(same, [&](const FixedArgument& other) {
             return other.value != index || isRead(other.index);
           });
  };
  auto isReplaced = [&](uint32_t index) {
    return std::ranges::count(same, index, &FixedArgument::index) != 0;
  };
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    image::ArgumentKind kind = kernel_.info().arguments[i].kind;
    if (kind == Value || kind == Local) continue;
    // The extent of an SVM argument is not known, and an image may be a view of a buffer.
    if (arguments[i].address || (kind != Global && kind != Constant)) return false;
    const Buffer* buffer = arguments[i].buffer;
    for (uint32_t j = 0; buffer && j < i; ++j) {
      const Buffer* other = arguments[j].buffer;
      bool overlaps = other && std::less()(other->data(), buffer->data() + buffer->size()) &&
                      std::less()(buffer->data(), other->data() + other->size());
      if (overlaps && !isReplaced(i) && !isReplaced(j) && !(isOnlyRead(i) && isOnlyRead(j))) return false;
    }
  }
  return true;
}

Variant LaunchFacts::all() const {
  Variant facts;
  facts.wideIds = range_.needsWideIds();
  facts.localSize = usefulLocalSize();
  if (!facts.wideIds) std::ranges::copy(range_.globalSize, facts.globalSize.begin());
  facts.hasNoOffset = range_.offset == Extent{};
  facts.streamsOutput = outgrowsCache();
  facts.imageFormats = imageFormats();
  for (uint32_t index : general_.tuning.steeringArguments)
    if (std::optional<uint64_t> value = integerAt(index)) facts.integers.push_back({index, *value});
  if (!general_.tuning.allowsDistinctBuffers && !general_.tuning.gainsFromDistinctBuffers) return facts;
  facts.distinctBuffers = areDistinct();
  if (facts.distinctBuffers) return facts;
  for (uint32_t index = 0; index < kernel_.arguments().size(); ++index) {
    uint32_t first = 0;
    while (first < index && !isSame({index, first})) ++first;
    if (first < index) facts.sameBuffers.push_back({index, first});
  }
  facts.distinctBuffers = areDistinct(facts.sameBuffers);
  return facts;
}

bool LaunchFacts::satisfy(const Variant& variant) const {
  for (size_t i = 0; i < 3; ++i)
    if (variant.globalSize[i] && variant.globalSize[i] != range_.globalSize[i]) return false;
  return (variant.wideIds || !range_.needsWideIds()) && (!variant.hasNoOffset || range_.offset == Extent{}) &&
         (!variant.localSize[0] ||
          (std::ranges::equal(variant.localSize, range_.localSize) && range_.isUniform())) &&
         std::ranges::all_of(variant.integers, [&](const FixedArgument& one) { return holds(one); }) &&
         std::ranges::all_of(variant.sameBuffers, [&](const FixedArgument& one) { return isSame(one); }) &&
         hasFormats(variant) && (!variant.distinctBuffers || areDistinct(variant.sameBuffers)) &&
         (!variant.streamsOutput || outgrowsCache());
}

bool LaunchFacts::areOfKind(const Variant& facts) const {
  return facts.localSize == usefulLocalSize() && facts.wideIds == range_.needsWideIds() &&
         facts.streamsOutput == outgrowsCache() && hasFormats(facts);
}

void LaunchFacts::weaken(Variant& facts) const {
  if (!satisfy(facts)) facts = commonFacts(facts, all());
}

uint64_t LaunchFacts::lanesPerItem() const {
  // What does not fill the main body runs in the masked one, which is a register wide.
  uint64_t lanes = std::min(general_.vectorWidth, general_.subGroupSize);
  return std::max<uint64_t>(
      lanes / (general_.cpu.fusesGroups ? range_.globalSize : range_.localSize)[general_.vectorDimension], 1);
}

Variant commonFacts(Variant facts, const Variant& other) {
  for (size_t i = 0; i < 3; ++i)
    if (facts.globalSize[i] != other.globalSize[i]) facts.globalSize[i] = 0;
  facts.hasNoOffset &= other.hasNoOffset;
  std::erase_if(facts.integers,
                [&](const FixedArgument& one) { return !std::ranges::binary_search(other.integers, one); });
  bool sharesAlike = facts.sameBuffers == other.sameBuffers;
  facts.distinctBuffers &= other.distinctBuffers && sharesAlike;
  if (!sharesAlike) facts.sameBuffers.clear();
  return facts;
}

} // namespace weft::host
