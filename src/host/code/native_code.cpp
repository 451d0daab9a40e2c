#include "host/code/native_code.h"

#include "base/os/process.h"
#include "host/resources.h"
#include "image/native_target.h"
#include "runtime/build/program.h"
#include "runtime/objects/error.h"

namespace weft::host {
namespace {

uint64_t rankOnHost(const image::NativeCode& code) {
  return image::runsOnHost(code) ? 1 + code.features.size() : 0;
}

std::string architectureOf(std::string_view triple) {
  return std::string(triple.substr(0, triple.find('-')));
}

/// What the image holds and what this CPU is, for someone whose image does not run.
std::string describeMismatch(const image::Image& image) {
  std::string text;
  for (const image::NativeCode& native : image.natives) {
    text += "  the image has code for " + architectureOf(native.triple) + " (" + native.cpu + ')';
    std::string missing;
    for (const std::string& feature : native.features)
      if (native.triple == hostTriple() && !hostHasFeature(feature)) missing += ' ' + feature;
    text += (missing.empty() ? "" : ", of which this CPU lacks:") + missing + '\n';
  }
  text += "  this CPU is " + architectureOf(hostTriple()) + (hostFeatures().empty() ? "" : " with");
  for (const std::string& feature : hostFeatures()) text += ' ' + feature;
  return text + '\n';
}

} // namespace

image::NativeCode obtainNativeCode(const image::Image& image, const std::string& binary,
                                   const CodeWanted& wanted, Urgency urgency) {
  const image::NativeCode* stored = findCode(image, wanted, rankOnHost);
  if (stored && (wanted.target.empty() || image::exactTarget(*stored) == wanted.target)) return *stored;
  Specialised rebuilt = specialise(binary, wanted, urgency);
  if (const image::NativeCode* native = findCode(rebuilt.image, wanted, rankOnHost)) return *native;
  if (!wanted.kernel.empty())
    throw Error(CL_OUT_OF_RESOURCES, "the launch needs another variant of '" + wanted.kernel +
                                         "', which could not be built\n" + rebuilt.log);
  std::string cause = compilerIsAvailable() ? rebuilt.log : "  there is no compiler at " + compilerPath();
  if (wanted.variant.isChecked)
    throw Error(CL_OUT_OF_RESOURCES, "WEFT_CHECK needs checked code, which could not be built\n" + cause);
  throw Error(CL_OUT_OF_RESOURCES,
              "the image has no native code that fits this CPU, and none could be built\n" +
                  describeMismatch(image) + cause);
}

image::NativeCode obtainGeneralCode(const image::Image& image, const std::string& binary) {
  std::string checking = environmentVariable("WEFT_CHECK");
  return obtainNativeCode(image, binary, {{.isChecked = !checking.empty() && checking != "0"}, {}, {}});
}

} // namespace weft::host
