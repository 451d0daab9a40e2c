// Handles, and the ownership of the objects behind them.
#pragma once

#include <CL/cl_icd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft {

/// The table through which the ICD loader calls. The API layer fills it before it gives out a handle.
struct DispatchTable : cl_icd_dispatch {
  /// Loaders for later versions of OpenCL call their new entries unchecked. Version 3.1 has 150.
  std::array<void*, 128> laterEntries;
};
inline DispatchTable dispatchTable{};

/// What every handle points to. The code that reports a bad handle of a type also serves as the type's tag.
template <cl_int InvalidCode>
class Handle {
public:
  static constexpr cl_int invalidCode = InvalidCode;

  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { tag_ = 0; }

  bool hasValidTag() const { return tag_ == liveTag; }

private:
  static constexpr uint32_t liveTag = 0x57656600 - InvalidCode;

  [[maybe_unused]] const cl_icd_dispatch* dispatch_ = &dispatchTable;
  /// Volatile, so that the destructor's store is kept and most uses after release are refused.
  volatile uint32_t tag_ = liveTag;
};

/// An object that lives while the application or a `Ref` holds it.
class Counted {
public:
  virtual ~Counted() = default;

  void addOwner() { owners_.fetch_add(1, std::memory_order_relaxed); }
  /// For whoever knows of the object without holding it. False if it is about to go.
  bool tryAddOwner() {
    uint32_t count = owners_.load(std::memory_order_relaxed);
    while (count != 0 && !owners_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) {
    }
    return count != 0;
  }
  void dropOwner() {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  /// The application's references, without the runtime's own.
  cl_uint referenceCount() const { return references_.load(std::memory_order_relaxed); }
  void retain() {
    addOwner();
    references_.fetch_add(1, std::memory_order_relaxed);
  }
  /// False if the application held no reference.
  bool release() {
    cl_uint count = referenceCount();
    do {
      if (count == 0) return false;
    } while (!references_.compare_exchange_weak(count, count - 1, std::memory_order_relaxed));
    dropOwner();
    return true;
  }

private:
  std::atomic<uint32_t> owners_ = 0;
  std::atomic<cl_uint> references_ = 0;
};

/// The runtime's own hold on a `Counted` object.
template <class T>
class Ref {
public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_) object_->addOwner();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->dropOwner();
  }

  /// Null if `object` is null, or is about to go.
  static Ref ifAlive(T* object) {
    Ref held;
    if (object && object->tryAddOwner()) held.object_ = object;
    return held;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> makeRef(Arguments&&... arguments) {
  return new T(std::forward<Arguments>(arguments)...);
}

/// The functions that the application wants called, newest first, when an object goes.
template <class HandlePointer>
class DestructorCallbacks {
public:
  using Function = void(CL_CALLBACK*)(HandlePointer, void*);

  void add(Function function, void* userData) {
    auto* node = new Node{function, userData, newest_.load()};
    while (!newest_.compare_exchange_weak(node->older, node)) {
    }
  }
  void run(HandlePointer handle) {
    for (Node* node = newest_.exchange(nullptr); node; delete std::exchange(node, node->older))
      node->function(handle, node->userData);
  }

private:
  struct Node {
    Function function;
    void* userData;
    Node* older;
  };
  std::atomic<Node*> newest_ = nullptr;
};

} // namespace weft

// NOLINTBEGIN(clang-diagnostic-reserved-*, readability-identifier-naming): Khronos chose these names.
struct _cl_platform_id : weft::Handle<CL_INVALID_PLATFORM> {};
struct _cl_device_id : weft::Handle<CL_INVALID_DEVICE> {};
struct _cl_context : weft::Handle<CL_INVALID_CONTEXT> {};
struct _cl_command_queue : weft::Handle<CL_INVALID_COMMAND_QUEUE> {};
struct _cl_event : weft::Handle<CL_INVALID_EVENT> {};
struct _cl_mem : weft::Handle<CL_INVALID_MEM_OBJECT> {};
struct _cl_sampler : weft::Handle<CL_INVALID_SAMPLER> {};
struct _cl_program : weft::Handle<CL_INVALID_PROGRAM> {};
struct _cl_kernel : weft::Handle<CL_INVALID_KERNEL> {};
// NOLINTEND(clang-diagnostic-reserved-*, readability-identifier-naming)
