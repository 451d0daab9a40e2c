// The state behind the stand-in's functions.
#pragma once

#include "hip/stand_in.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace weft::test::hip {

// NOLINTNEXTLINE(performance-enum-size): `hipError_t` is an `int`.
enum Result : int { Success = 0, InvalidValue = 1, OutOfMemory = 2, NotFound = 500, NotReady = 600 };

struct Card {
  const char* name;
  const char* architecture;
  /// `EF_AMDGPU_MACH`.
  uint32_t machine;
  int lanes;
};
constexpr std::array cards{Card{"Stand-in CDNA", "gfx90a:sramecc+:xnack-", 0x3f, 64},
                           Card{"Stand-in RDNA", "gfx1100", 0x41, 32},
                           Card{"", "gfx942:sramecc+:xnack+", 0x4c, 64}};
constexpr size_t localBytesOfCards = 65536;

/// A caller's mistake.
void require(bool holds, const std::string& otherwise);

/// All that has a handle belongs to the card that was current when it was made.
struct Object {
  virtual ~Object() = default;
  int card = currentCard;
  static inline thread_local int currentCard = 0;
};

struct Work {
  std::function<void()> run;
  bool isLaunch = false;
  std::function<bool()> mayRun = [] { return true; };
};

struct Graph : Object {
  std::vector<Work> steps;
};

struct Stream : Object {
  std::deque<Work> pending;
  std::optional<std::vector<Work>> captured;
};

enum class Memory : uint8_t { Device, Pinned, Managed, Registered, Variable };

struct Block {
  size_t size;
  Memory kind;
  int card;
};

class Machine {
public:
  /// Never destroyed, since the runtime's threads outlive `main`.
  static Machine& get();

  /// Runs the body of a function of HIP, which may return a `Result`. A mistake is noted and refused.
  template <class Body>
  int call(const char* function, Body body) {
    std::lock_guard lock(mutex);
    ++counts[function];
    if (auto failure = failures.extract(function)) return failure.mapped();
    try {
      if constexpr (std::is_void_v<decltype(body())>)
        return body(), Success;
      else
        return body();
    } catch (const std::exception& mistake) {
      mistakes.push_back(function + std::string(": ") + mistake.what());
      return InvalidValue;
    }
  }

  template <class T>
  T* add(const std::shared_ptr<T>& object = std::make_shared<T>()) {
    objects_[object.get()] = object;
    return object.get();
  }
  template <class T>
  std::shared_ptr<T> find(T* handle) {
    auto found = objects_.find(handle);
    require(found != objects_.end(), "the handle is not live");
    require(handle->card == Object::currentCard, "another card is current");
    return std::static_pointer_cast<T>(found->second);
  }
  template <class T>
  void remove(T* handle) {
    objects_.erase(find(handle).get());
  }
  /// Null is the current card's own.
  Stream& stream(Stream* handle);

  void submit(Stream* handle, Work work);
  /// Does the stream's work up to a launch that is held, or a wait that is not over.
  void advance(Stream& stream) const;
  void drain(Stream& stream);

  uint64_t allocate(size_t size, Memory kind);
  void release(uint64_t address, std::initializer_list<Memory> kinds);
  /// Null for the host's ordinary memory.
  const Block* blockAround(uint64_t address, size_t size) const;
  std::byte* view(uint64_t address, size_t size) const;

  std::recursive_mutex mutex;
  std::condition_variable_any released;
  std::map<uint64_t, Block> blocks;
  std::function<uint64_t(const Launch&)> action;
  uint64_t nanoseconds = 0;
  bool holdsLaunches = false;
  std::map<std::string, size_t> counts;
  std::map<std::string, int> failures;
  std::vector<std::string> mistakes;

private:
  std::map<const Object*, std::shared_ptr<Object>> objects_;
  std::array<Stream, cards.size()> nullStreams_;
};

} // namespace weft::test::hip
