#include "runtime/build/specialise.h"

#include "runtime/build/program.h"

#include <algorithm>

namespace weft {

const image::NativeCode* findCode(const image::Image& image, const CodeWanted& wanted, const CodeRank& rank) {
  const image::NativeCode* best = nullptr;
  for (const image::NativeCode& native : image.natives) {
    bool hasKernel = wanted.kernel.empty()
                         ? native.kernels.size() >= image.kernels.size()
                         : std::ranges::count(native.kernels, wanted.kernel, &image::KernelCode::name) != 0;
    if (hasKernel && native.variant == wanted.variant && rank(native) > (best ? rank(*best) : 0))
      best = &native;
  }
  return best;
}

Specialised specialise(const std::string& binary, const CodeWanted& wanted, Urgency urgency) {
  image::Request request;
  request.action = image::Action::Specialise;
  request.images = {binary};
  request.variant = wanted.variant;
  request.kernel = wanted.kernel;
  request.target = wanted.target;
  image::Response response = compile(std::move(request), urgency);
  if (response.log.ends_with('\n')) response.log.pop_back();
  if (response.status != image::Status::Success) return {{}, std::move(response.log)};
  return {Binary::parse(std::move(response.image))->image, std::move(response.log)};
}

} // namespace weft
