#include "image/native_target.h"

#include "base/cpu_features.h"

#include <algorithm>

namespace weft::image {
namespace {

std::string targetName(std::string_view triple, std::string_view cpu,
                       const std::vector<std::string>& features) {
  std::string name = std::string(triple) + '/' + std::string(cpu) + '/';
  for (const std::string& feature : features) name += (name.ends_with('/') ? "" : ",") + feature;
  return name;
}

} // namespace

std::string exactTarget(const NativeCode& code) { return targetName(code.triple, code.cpu, code.features); }

std::string hostTarget() { return targetName(hostTriple(), "host", hostFeatures()); }

bool runsOnHost(const NativeCode& code) {
  return code.triple == hostTriple() && std::ranges::all_of(code.features, hostHasFeature);
}

} // namespace weft::image
