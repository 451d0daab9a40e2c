#include "devices/cpu/variants.h"

#include "devices/cpu/host.h"
#include "devices/cpu/native_code.h"
#include "runtime/error.h"
#include "runtime/kernel.h"

#include <unistd.h>

#include <mutex>

namespace weft::cpu {
namespace {

/// Narrow groups matter in a launch of this many work-items.
constexpr uint64_t largeLaunchItems = 16384;
constexpr uint64_t hotNanoseconds = 20'000'000;
/// A program that keeps changing its local size would otherwise keep a core compiling.
constexpr size_t mostVariants = 8;

/// The process in which a background build is running, so that there is one at a time, even after a fork.
std::atomic<pid_t> buildingIn = 0;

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
  void fulfil(Urgency urgency) {
    try {
      code = obtainNativeCode(Binary::parse(binary)->image, binary, wanted, urgency);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    isDone = true;
  }

  /// Without a thread the order ends with no code, and the general code goes on running.
  static void fulfilInBackground(const std::shared_ptr<Order>& order) {
    auto body = [](void* argument) -> void* {
      std::shared_ptr<Order> own = std::move(static_cast<Order*>(argument)->self);
      own->fulfil(Urgency::Background);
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
  image::Variant needed = general_.variant;
  needed.wideIds |= range.needsWideIds();

  image::Variant sized = needed;
  // Each variant of checked code would tell its findings again.
  if (code.gainsFromLocalSize && !needed.isChecked && range.isUniform())
    std::ranges::copy(range.localSize, sized.localSize.begin());
  if (!code.hasRelaxedMaths && !needed.isChecked &&
      spentNanoseconds_.fetch_add(nanoseconds, std::memory_order_relaxed) + nanoseconds >= hotNanoseconds) {
    image::Variant best = sized;
    best.distinctBuffers = code.gainsFromDistinctBuffers && hasDistinctBuffers(kernel);
    best.streamsOutput = code.streamedBytes != 0 &&
                         itemCount(range.globalSize) > largestCacheBytes() / code.streamedBytes &&
                         hasDistinctBuffers(kernel);
    if (const LoadedKernel* found = best == needed ? nullptr : obtain(best, false)) return *found;
  }

  uint64_t row = range.localSize[code.vectorDimension];
  bool leavesLanesIdle = sized != needed && row < abi::narrowGroup &&
                         row < range.globalSize[code.vectorDimension] &&
                         itemCount(range.globalSize) >= largeLaunchItems;
  image::Variant awaited = leavesLanesIdle ? sized : needed;
  // A variant of relaxed maths may round otherwise, so it has to run from the first launch or never.
  if (code.hasRelaxedMaths && code.gainsFromDistinctBuffers && !needed.isChecked)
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
    if (!waits && (entries_.size() >= mostVariants || buildingIn.exchange(getpid()) == getpid()))
      return nullptr;
    auto order = std::make_shared<Order>(binary_, CodeWanted{variant, general_.code.name, target_});
    entries_[variant].order = order;
    if (waits)
      order->fulfil(Urgency::Awaited);
    else
      Order::fulfilInBackground(order);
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

} // namespace weft::cpu
