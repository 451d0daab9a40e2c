#include "devices/cpu/native_code.h"

#include "devices/cpu/host.h"
#include "image/host.h"
#include "runtime/error.h"
#include "runtime/program.h"

namespace weft::cpu {
namespace {

/// Of the code that fits, that with the most extensions, and then the first.
const image::NativeCode* findNative(const image::Image& image, const CodeWanted& wanted) {
  const image::NativeCode* best = nullptr;
  for (const image::NativeCode& native : image.natives) {
    bool hasKernel = wanted.kernel.empty()
                         ? native.kernels.size() >= image.kernels.size()
                         : std::ranges::count(native.kernels, wanted.kernel, &image::KernelCode::name) != 0;
    if (hasKernel && native.variant == wanted.variant && image::runsOnHost(native) &&
        (!best || native.features.size() > best->features.size()))
      best = &native;
  }
  return best;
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
      if (native.triple == image::hostTriple() && !hostHasFeature(feature)) missing += ' ' + feature;
    text += (missing.empty() ? "" : ", of which this CPU lacks:") + missing + '\n';
  }
  text +=
      "  this CPU is " + architectureOf(image::hostTriple()) + (image::hostFeatures().empty() ? "" : " with");
  for (const std::string& feature : image::hostFeatures()) text += ' ' + feature;
  return text + '\n';
}

} // namespace

image::NativeCode obtainNativeCode(const image::Image& image, const std::string& binary,
                                   const CodeWanted& wanted, Urgency urgency) {
  const image::NativeCode* stored = findNative(image, wanted);
  if (stored && (wanted.target.empty() || image::exactTarget(*stored) == wanted.target)) return *stored;
  image::Request request;
  request.action = image::Action::Specialise;
  request.images = {binary};
  request.variant = wanted.variant;
  request.kernel = wanted.kernel;
  request.target = wanted.target;
  image::Response response = compile(std::move(request), urgency);
  if (response.status == image::Status::Success) {
    auto rebuilt = Binary::parse(std::move(response.image));
    if (const image::NativeCode* native = findNative(rebuilt->image, wanted)) return *native;
  }
  if (response.log.ends_with('\n')) response.log.pop_back();
  if (!wanted.kernel.empty())
    throw Error(CL_OUT_OF_RESOURCES, "the launch needs another variant of '" + wanted.kernel +
                                         "', which could not be built\n" + response.log);
  std::string cause = compilerIsAvailable() ? response.log : "  there is no compiler at " + compilerPath();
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

} // namespace weft::cpu
