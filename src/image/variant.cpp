#include "image/variant.h"

#include "abi/cpu.h"
#include "base/text.h"
#include "image/texel_format.h"

#include <algorithm>

namespace weft::image {
namespace {

using Sizes = std::array<uint32_t, 3>;

constexpr std::array<std::pair<std::string_view, bool Variant::*>, 7> flags{
    {{"no-offset", &Variant::hasNoOffset},
     {"distinct", &Variant::distinctBuffers},
     {"stream", &Variant::streamsOutput},
     {"unaligned", &Variant::hasUnalignedPointers},
     {"checked", &Variant::isChecked},
     {"counted", &Variant::isCounted},
     {"wide", &Variant::wideIds}}};

std::string describe(const char* name, const Sizes& sizes) {
  auto [x, y, z] = sizes;
  return sizes == Sizes{} ? "" : name + std::to_string(x) + 'x' + std::to_string(y) + 'x' + std::to_string(z);
}

bool parseSizes(std::string_view text, uint32_t most, Sizes& sizes) {
  if (text.empty() || text.ends_with('x')) return false;
  for (uint32_t& size : sizes) {
    std::optional<uint32_t> number = text.empty() ? 1 : wholeNumber<uint32_t>(takeUntil(text, 'x'));
    if (!number || *number > most) return false;
    size = *number;
  }
  return text.empty();
}

bool parseArgument(std::string_view name, std::string_view text, Variant& variant) {
  bool isBuffer = text.starts_with("arg");
  std::optional<uint32_t> index = wholeNumber<uint32_t>(name.substr(3));
  bool isFormat = text.find(':') != std::string_view::npos;
  std::optional<uint64_t> value =
      isFormat ? codeOfFormat(text) : wholeNumber<uint64_t>(text.substr(isBuffer ? 3 : 0));
  std::vector<FixedArgument>& list = isFormat   ? variant.imageFormats
                                     : isBuffer ? variant.sameBuffers
                                                : variant.integers;
  if (!index || !value || std::ranges::count(list, *index, &FixedArgument::index)) return false;
  list.push_back({*index, *value});
  std::ranges::sort(list);
  return true;
}

} // namespace

std::string describe(const Variant& variant) {
  std::string facts = describe(",local=", variant.localSize) + describe(",global=", variant.globalSize);
  for (auto [name, member] : flags)
    if (variant.*member) facts.append(",").append(name);
  for (auto [index, other] : variant.sameBuffers)
    facts += ",arg" + std::to_string(index) + "=arg" + std::to_string(other);
  for (auto [index, value] : variant.integers)
    facts += ",arg" + std::to_string(index) + '=' + std::to_string(value);
  for (auto [index, code] : variant.imageFormats)
    facts += ",arg" + std::to_string(index) + '=' + nameOfFormat(code);
  if (variant.schedule != ScheduleChoice()) facts += ',' + describe(variant.schedule);
  return facts.empty() ? "general" : facts.substr(1);
}

bool parseFact(std::string_view word, Variant& variant) {
  for (auto [name, member] : flags) {
    if (word != name) continue;
    variant.*member = true;
    return true;
  }
  if (word == "general" || parseChoice(word, variant.schedule)) return true;
  std::string_view name = takeUntil(word, '=');
  if (name == "global") return parseSizes(word, abi::narrowIdLimit, variant.globalSize);
  if (name.starts_with("arg")) return parseArgument(name, word, variant);
  if (name != "local" || !parseSizes(word, abi::maxWorkGroupSize, variant.localSize)) return false;
  auto [x, y, z] = variant.localSize;
  uint64_t items = uint64_t{x} * y * z;
  return items != 0 && items <= abi::maxWorkGroupSize;
}

} // namespace weft::image
