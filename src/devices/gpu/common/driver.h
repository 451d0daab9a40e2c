// What Weft asks of a vendor's driver. It is declared here, so that building needs no toolkit.
#pragma once

#include "base/os/loader.h"
#include "devices/gpu/common/grids.h"

namespace weft {
class ImageObject;
}

namespace weft::gpu {

/// These numbers and flags are the same in CUDA and HIP.
using Result = int;
constexpr Result success = 0;
constexpr Result invalidValue = 1;
constexpr Result notReady = 600;

constexpr unsigned nonBlockingStream = 1;
constexpr unsigned untimedEvent = 2;
constexpr unsigned attachGlobally = 1;
constexpr unsigned pinForAllContexts = 1;
constexpr unsigned mapForDevices = 2;
constexpr int relaxedCapture = 2;
/// In the place of a device's number.
constexpr int theHost = -1;

// NOLINTNEXTLINE(performance-enum-size): the drivers take an `int`.
enum class FunctionAttribute : int { MaxThreads = 0, PrivateBytes = 3, Registers = 4 };

using Address = uint64_t;
using ContextHandle = struct ContextTag*;
using ModuleHandle = struct ModuleTag*;
using FunctionHandle = struct FunctionTag*;
using StreamHandle = struct StreamTag*;
using EventHandle = struct EventTag*;
using GraphHandle = struct GraphTag*;
using ReadyGraphHandle = struct ReadyGraphTag*;

struct Card {
  /// The driver's.
  int number = 0;
  /// The compiler's name for the latest architecture that it knows and that the card runs.
  std::string target;
  /// As in `sm_90`; only NVIDIA's cards have one.
  uint32_t architecture = 0;
  /// Its `sharesPagesOnDemand` is for this card alone.
  DeviceDescription description;
  GridLimits grids{};
  uint64_t memoryBytes = 0;
  /// What a block may have, and how much of that it gets without `Driver::allowLocalBytes`.
  uint32_t localBytes = 0;
  uint32_t usualLocalBytes = 0;
  uint32_t threadsPerMultiprocessor = 0;
};

/// One end of a copy of rows and slices.
struct BoxEnd {
  Address address;
  bool isOnDevice;
  size_t rowPitch;
  size_t slicePitch;
};

struct KernelCall {
  FunctionHandle function;
  Extent blocks;
  Extent threads;
  uint32_t localBytes;
  /// The entry point's one parameter.
  std::span<std::byte> arguments;
};

/// Launches several kernels, one after the other, for less than each would take alone. All its functions, and
/// its destructor, need the card's context.
class Chain {
public:
  static constexpr size_t length = 16;

  virtual ~Chain() = default;
  /// If false, none has been launched.
  virtual bool launch(std::span<const KernelCall, length> calls, StreamHandle stream) = 0;
};

/// The textures of one image object. All its functions, and its destructor, need the card's context.
class Textures {
public:
  virtual ~Textures() = default;
  /// The handle of a new one that filters linearly, with the bits under `abi::SamplerModeMask`.
  virtual uint64_t add(uint32_t mode) = 0;
  /// If they have a copy of the texels, brings it up to date.
  virtual void refresh(StreamHandle stream) = 0;
};

/// The functions that have one form in CUDA's driver API and in HIP.
struct DriverFunctions {
  Result (*allocate)(Address*, size_t);
  Result (*allocateManaged)(Address*, size_t, unsigned);
  Result (*free)(Address);
  Result (*allocatePinned)(void**, size_t, unsigned);
  Result (*freePinned)(void*);
  Result (*prefetch)(Address, size_t, int, StreamHandle);
  Result (*pin)(void*, size_t, unsigned);
  Result (*unpin)(void*);
  Result (*fillBytes)(Address, uint8_t, size_t, StreamHandle);
  Result (*fillShorts)(Address, uint16_t, size_t, StreamHandle);
  Result (*fillWords)(Address, uint32_t, size_t, StreamHandle);
  Result (*function)(FunctionHandle*, ModuleHandle, const char*);
  Result (*variable)(Address*, size_t*, ModuleHandle, const char*);
  Result (*functionAttribute)(int*, FunctionAttribute, FunctionHandle);
  Result (*residentBlocks)(int*, FunctionHandle, int, size_t);
  Result (*launchKernel)(FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                         StreamHandle, void**, void**);
  Result (*createStream)(StreamHandle*, unsigned);
  Result (*destroyStream)(StreamHandle);
  Result (*awaitStream)(StreamHandle);
  Result (*waitInStream)(StreamHandle, EventHandle, unsigned);
  Result (*createEvent)(EventHandle*, unsigned);
  Result (*destroyEvent)(EventHandle);
  Result (*recordEvent)(EventHandle, StreamHandle);
  Result (*queryEvent)(EventHandle);
  Result (*millisecondsBetween)(float*, EventHandle, EventHandle);
  Result (*beginCapture)(StreamHandle, int);
  Result (*endCapture)(StreamHandle, GraphHandle*);
  Result (*destroyGraph)(GraphHandle);
  Result (*prepareGraph)(ReadyGraphHandle*, GraphHandle, unsigned long long);
  Result (*launchGraph)(ReadyGraphHandle, StreamHandle);
  Result (*destroyReadyGraph)(ReadyGraphHandle);
};

/// A driver that has been loaded and started. It is never destroyed.
class Driver : public DriverFunctions {
public:
  virtual ~Driver() = default;

  /// Those that Weft has code for.
  virtual std::vector<Card> cards() const = 0;
  /// As those of `Device`.
  virtual std::span<const abi::Feature> extensions() const { return {}; }
  virtual std::optional<cl_uint> query(const Card&, cl_device_info) const { return std::nullopt; }

  virtual Result openContext(ContextHandle* context, const Card& card) const = 0;
  /// Makes `context` the calling thread's. `leave` takes `outer`, and puts the application's own back.
  virtual Result enter(ContextHandle context, ContextHandle* outer) const = 0;
  virtual void leave(ContextHandle outer) const = 0;

  /// Either end may be anywhere.
  virtual Result copy(Address target, Address source, size_t size, StreamHandle stream) const = 0;
  /// Gives `invalidValue` for pitches that it does not take.
  virtual Result copyBox(const BoxEnd& target, const BoxEnd& source, const Extent& region,
                         StreamHandle stream) const = 0;

  /// As `CodeRank`.
  virtual uint64_t rank(const Card& card, const image::NativeCode& code) const = 0;
  /// Throws if only the driver's age keeps `code` from running on the card.
  virtual void checkAge(const Card&, const image::NativeCode&) const {}
  /// Code with a kernel `idle` that does nothing; empty if the driver has no use for one.
  virtual std::string idleCode() const { return {}; }
  /// Throws an `Error` with the cause. HIP reads `code` for as long as the module is loaded.
  virtual ModuleHandle loadModule(const std::string& code) const = 0;
  virtual void unloadModule(ModuleHandle module) const = 0;
  virtual Result allowLocalBytes(FunctionHandle, uint32_t) const { return success; }
  virtual Result launch(const KernelCall& call, StreamHandle stream) const = 0;
  /// For an image whose first texel is at `texels`. Null if the compiler uses none on these cards.
  virtual std::unique_ptr<Textures> makeTextures(const ImageObject&, Address /*texels*/) const {
    return nullptr;
  }
  /// Null if the driver has no faster way than one by one.
  virtual std::unique_ptr<Chain> makeChain() const { return nullptr; }

  /// Throws an `Error` that says what failed in the driver's words, unless `result` is a success.
  void check(Result result, const char* action, cl_int code = CL_OUT_OF_RESOURCES) const;

protected:
  explicit Driver(SharedLibrary library) : DriverFunctions{}, library_(std::move(library)) {}

  template <class Function>
  void find(Function& function, const char* name) {
    findIfThere(function, name);
    hasAllFunctions_ &= function != nullptr;
  }
  /// For one that older drivers lack, which leaves it null.
  template <class Function>
  void findIfThere(Function& function, const char* name) {
    function = reinterpret_cast<Function>(library_.find(name));
  }
  bool hasAllFunctions() const { return hasAllFunctions_; }
  /// The text and the name of an error; either may be null.
  virtual std::pair<const char*, const char*> explain(Result result) const = 0;

private:
  SharedLibrary library_;
  bool hasAllFunctions_ = true;
};

} // namespace weft::gpu
