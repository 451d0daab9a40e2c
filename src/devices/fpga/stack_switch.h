// Moves a thread between its own stack and a fibre's, and tells the sanitizers of each move.
#pragma once

#include <boost/context/fiber.hpp>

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
  StackSwitch() {} // NOLINT(modernize-use-equals-default): the union has no default.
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
    fibre_.bottom = bottom;
    fibre_.size = top - bottom;
    auto start = [=, this](Context&& thread) {
      other_ = std::move(thread);
      arrive(fibre_, thread_);
      body(argument);
      return Context();
    };
    // Boost visits the new stack once, to set it up.
#ifdef __SANITIZE_THREAD__
    fibre_.identity = __tsan_create_fiber(0);
    thread_.identity = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fibre_.identity, 0);
#endif
    new (&other_) Context(std::allocator_arg, LentStack{top, fibre_.size}, start);
#ifdef __SANITIZE_THREAD__
    __tsan_switch_to_fiber(thread_.identity, 0);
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
  [[gnu::noinline]] void leave() {
    // Puts the registers that calls preserve on the stack, above the frame where `contents` starts.
    __builtin_unwind_init();
    markAndLeave();
    asm volatile("");
  }

  /// What is in use of the stack of a fibre that has left. Its registers are there too.
  std::string_view contents() const {
    std::string_view used(static_cast<const char*>(lowestFrame_),
                          static_cast<const char*>(fibre_.bottom) + fibre_.size);
#ifdef __SANITIZE_ADDRESS__
    // The caller reads the gaps between variables too. Later frames get their guards again.
    __asan_unpoison_memory_region(used.data(), used.size());
#endif
    return used;
  }

private:
  using Context = boost::context::fiber;

  struct LentStack {
    boost::context::stack_context allocate() const {
      boost::context::stack_context stack;
      stack.sp = top;
      stack.size = size;
      return stack;
    }
    void deallocate(boost::context::stack_context&) const {}

    void* top;
    size_t size;
  };

  struct Side {
    // For AddressSanitizer.
    const void* bottom = nullptr;
    size_t size = 0;
    void* fakeStack = nullptr;
    // For ThreadSanitizer.
    void* identity = nullptr;
  };

  [[gnu::noinline]] void markAndLeave() {
    lowestFrame_ = __builtin_frame_address(0);
    jump(fibre_, thread_);
  }

  void jump(Side& own, Side& other) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&own.fakeStack, other.bottom, other.size);
#endif
#ifdef __SANITIZE_THREAD__
    own.identity = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(other.identity, 0);
#endif
    other_ = std::move(other_).resume();
    arrive(own, other);
  }

  static void arrive([[maybe_unused]] Side& own, [[maybe_unused]] Side& other) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(own.fakeStack, &other.bottom, &other.size);
#endif
  }

  Side fibre_;
  /// The one that entered last.
  Side thread_;
  const void* lowestFrame_ = nullptr;
  /// The side that is not running. It is never destroyed, since that would unwind through a kernel.
  union {
    Context other_;
  };
};

} // namespace weft::fpga
