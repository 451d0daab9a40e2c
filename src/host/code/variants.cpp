#include "host/code/variants.h"

#include "base/os/machine.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "host/code/native_code.h"
#include "host/resources.h"
#include "image/variant_policy.h"
#include "runtime/objects/error.h"
#include "runtime/objects/kernel.h"

#include <mutex>

namespace weft::host {
namespace {

using enum image::VariantTiming;

/// A program that keeps changing its local size would otherwise keep a core compiling.
constexpr size_t mostVariants = 8;

/// The process in which a background build is running, so that there is one at a time, even after a fork.
std::atomic<int> buildingIn = 0;

bool hasDistinctBuffers(const Kernel& kernel) {
  using enum image::ArgumentKind;
  const auto& arguments = kernel.arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    image::ArgumentKind kind = kernel.info().arguments[i].kind;
    if (kind == Value || kind == Local) continue;
    // The extent of an SVM argument is not known, and an image may be a view of a buffer.
    const Buffer* buffer = arguments[i].buffer;
    if (!buffer || (kind != Global && kind != Constant)) return false;
    for (size_t j = 0; j < i; ++j)
      if (const Buffer* other = arguments[j].buffer;
          other && std::less()(other->data(), buffer->data() + buffer->size()) &&
          std::less()(buffer->data(), other->data() + other->size()))
        return false;
  }
  return true;
}

} // namespace

/// Holds all that a build needs, so that the program may go while it runs.
struct Variants::Order {
  void build(Urgency urgency) {
    try {
      code = obtainNativeCode(Binary::parse(binary)->image, binary, wanted, urgency);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    isDone = true;
  }

  /// Without a thread the order ends with no code, and the general code goes on running.
  static void buildInBackground(const std::shared_ptr<Order>& order) {
    auto body = [](void* argument) -> void* {
      std::shared_ptr<Order> own = std::move(static_cast<Order*>(argument)->self);
      own->build(Urgency::Background);
      buildingIn = 0;
      return nullptr;
    };
    order->self = order;
    if (startDetached("weft-variant", body, order.get())) return;
    order->self.reset();
    order->isDone = true;
    buildingIn = 0;
  }

  std::string binary;
  CodeWanted wanted;
  std::optional<image::NativeCode> code;
  std::string failure;
  std::atomic<bool> isDone = false;
  /// Keeps the order alive until its thread has taken it.
  std::shared_ptr<Order> self;
};

const LoadedKernel& Variants::select(const Kernel& kernel, const NdRange& range, uint64_t nanoseconds) {
  const image::KernelCode& code = general_.code;
  image::VariantPolicy policy = image::policyFor(code);
  image::Variant needed = general_.variant;
  needed.wideIds |= range.needsWideIds();

  image::Variant sized = needed;
  // Each variant of checked code would tell its findings again.
  if (code.cpu.gainsFromLocalSize && !needed.isChecked && range.isUniform())
    std::ranges::copy(range.localSize, sized.localSize.begin());
  if (!code.hasRelaxedMaths && !needed.isChecked &&
      spentNanoseconds_.fetch_add(nanoseconds, std::memory_order_relaxed) + nanoseconds >=
          image::hotMilliseconds * 1'000'000) {
    image::Variant best = sized;
    best.distinctBuffers = policy.distinctBuffers == WhenHot && hasDistinctBuffers(kernel);
    best.streamsOutput = policy.streamsOutput == WhenHot &&
                         itemCount(range.globalSize) > largestCacheBytes() / code.cpu.streamedBytes &&
                         hasDistinctBuffers(kernel);
    if (const LoadedKernel* found = best == needed ? nullptr : obtain(best, false)) return *found;
  }

  uint64_t row = range.localSize[code.vectorDimension];
  bool leavesLanesIdle = sized != needed && row < abi::narrowGroup &&
                         row < range.globalSize[code.vectorDimension] &&
                         itemCount(range.globalSize) >= image::largeLaunchItems;
  image::Variant awaited = leavesLanesIdle ? sized : needed;
  if (policy.distinctBuffers == FromFirstLaunch && !needed.isChecked)
    awaited.distinctBuffers = hasDistinctBuffers(kernel);
  if (const LoadedKernel* found = awaited == needed ? nullptr : obtain(awaited, true)) return *found;

  std::string failure;
  const LoadedKernel* found = needed.wideIds ? obtain(needed, true, &failure) : &general_;
  if (!found) throw Error(CL_OUT_OF_RESOURCES, failure);
  return *found;
}

const LoadedKernel* Variants::obtain(const image::Variant& variant, bool waits, std::string* failure) {
  std::lock_guard lock(mutex_);
  if (!entries_.contains(variant)) {
    if (!waits && (entries_.size() >= mostVariants || buildingIn.exchange(processId()) == processId()))
      return nullptr;
    auto order = std::make_shared<Order>(binary_, CodeWanted{variant, general_.code.name, target_});
    entries_[variant].order = order;
    if (waits)
      order->build(Urgency::Awaited);
    else
      Order::buildInBackground(order);
  }
  Entry& entry = entries_[variant];
  if (entry.order && entry.order->isDone) load(entry);
  if (failure) *failure = entry.failure;
  return entry.library ? &entry.kernel : nullptr;
}

void Variants::load(Entry& entry) {
  std::shared_ptr<Order> order = std::move(entry.order);
  entry.failure = order->failure;
  if (!order->code) return;
  try {
    NativeLibrary library(*order->code);
    library.shareVariablesOf(library_);
    entry.kernel = library.kernel(order->wanted.kernel);
    entry.library = std::move(library);
  } catch (const std::exception& error) {
    entry.failure = error.what();
  }
}

} // namespace weft::host
