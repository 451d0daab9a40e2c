#include "devices/gpu/cuda/ptx_version.h"

#include "base/text.h"

namespace weft::cuda {
namespace {

constexpr int perMajor = 1000;
constexpr int perMinor = 10;

} // namespace

int cudaVersionFor(std::string_view ptx) {
  constexpr std::string_view directive = "\n.version ";
  size_t at = ptx.find(directive);
  if (at == std::string_view::npos) return 0;
  ptx.remove_prefix(at + directive.size());
  auto major = static_cast<uint8_t>(leadingNumber(takeUntil(ptx, '.')));
  auto minor = static_cast<uint8_t>(leadingNumber(ptx));
  // Since PTX 7.0 came with CUDA 11.0 the two have moved in step, but CUDA 12.6 brought no new PTX.
  constexpr int majorsAhead = 4;
  bool isAfterGap = major == 8 && minor >= 6;
  return (major + majorsAhead) * perMajor + (minor + isAfterGap) * perMinor;
}

std::string cudaVersionName(int version) {
  return std::to_string(version / perMajor) + '.' + std::to_string(version % perMajor / perMinor);
}

} // namespace weft::cuda
