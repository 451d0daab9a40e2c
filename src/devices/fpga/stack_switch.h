// Moves a thread between its own stack and a fibre's, and tells the sanitizers of each move.
#pragma once

// Boost's `fiber` unwinds a stack that it destroys, which kernels have no tables for.
#include <boost/context/detail/fcontext.hpp>

#include <cstddef>
#include <string_view>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace weft::fpga {

class StackSwitch {
public:
  StackSwitch() = default;
  StackSwitch(const StackSwitch&) = delete;
  StackSwitch& operator=(const StackSwitch&) = delete;
  /// Abandons whatever is on the stack.
  ~StackSwitch() {
#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(fibre_.bottom, fibre_.size);
#endif
#ifdef __SANITIZE_THREAD__
    if (fibre_.identity) __tsan_destroy_fiber(fibre_.identity);
#endif
  }

  /// The first `enter` will call `body`, which must not return.
  void prepare(std::byte* bottom, std::byte* top, void (*body)(void*), void* argument) {
    body_ = body;
    argument_ = argument;
    fibre_.bottom = bottom;
    fibre_.size = top - bottom;
    fibre_.context = boost::context::detail::make_fcontext(top, fibre_.size, [](Transfer from) {
      auto* self = static_cast<StackSwitch*>(from.data);
      arrive(self->fibre_, self->thread_, from);
      self->body_(self->argument_);
    });
#ifdef __SANITIZE_THREAD__
    fibre_.identity = __tsan_create_fiber(0);
#endif
  }

  /// Returns when the fibre calls `leave`.
  void enter() {
#ifdef __SANITIZE_ADDRESS__
    // Frames that are kept off the stack have new addresses at every call, so a fibre that polls would never
    // be seen in the same state twice.
    __asan_suppress_fake_stack();
    jump(thread_, fibre_);
    __asan_unsuppress_fake_stack();
#else
    jump(thread_, fibre_);
#endif
  }
  void leave() { jump(fibre_, thread_); }

  /// What is in use of the stack of a fibre that has left. Its registers are there too.
  std::string_view contents() const {
    std::string_view used(static_cast<const char*>(fibre_.context),
                          static_cast<const char*>(fibre_.bottom) + fibre_.size);
#ifdef __SANITIZE_ADDRESS__
    // The caller reads the gaps between variables too. Later frames get their guards again.
    __asan_unpoison_memory_region(used.data(), used.size());
#endif
    return used;
  }

private:
  using Transfer = boost::context::detail::transfer_t;

  struct Side {
    void* context = nullptr;
    // For AddressSanitizer.
    const void* bottom = nullptr;
    size_t size = 0;
    void* fakeStack = nullptr;
    // For ThreadSanitizer.
    void* identity = nullptr;
  };

  void jump(Side& own, Side& other) {
    void* target = other.context;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&own.fakeStack, other.bottom, other.size);
#endif
#ifdef __SANITIZE_THREAD__
    own.identity = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(other.identity, 0);
#endif
    arrive(own, other, boost::context::detail::jump_fcontext(target, this));
  }

  static void arrive([[maybe_unused]] Side& own, Side& other, Transfer from) {
    other.context = from.fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(own.fakeStack, &other.bottom, &other.size);
#endif
  }

  Side fibre_;
  /// The one that entered last.
  Side thread_;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
};

} // namespace weft::fpga
