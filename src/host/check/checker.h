// Runs checked code, and answers its calls.
#pragma once

#include "host/check/address_map.h"
#include "host/code/native_library.h"

#include <csetjmp>

namespace weft::host {

/// Null if `name` is not one of the imports of checked code.
void* findCheckImport(const std::string& name);

/// Checked code has its checker as `abi::Launch::host`. For a call from any code, this is what the launch
/// had.
void* uncheckedHost(void* host);

/// What the threads of one checked launch share.
class LaunchChecks {
public:
  /// Takes the present arguments of `kernel`, which may be null if there are none.
  LaunchChecks(const LoadedKernel& loaded, const Kernel* kernel) : loaded_(loaded), addresses_(kernel) {}

  /// Once no thread runs the kernel: passes the new findings to the context's callback, and returns the
  /// command's status. They are on standard error already.
  cl_int conclude(Event& event);
  bool hasFailed() const { return hasFailed_; }

private:
  friend class Checker;

  const LoadedKernel& loaded_;
  AddressMap addresses_;
  std::atomic<bool> hasFailed_ = false;
  std::atomic<bool> isAbandoned_ = false;
  Mutex mutex_;
  std::vector<std::string> messages_;
};

/// One thread's part in a checked launch.
class Checker : private abi::Checks {
public:
  /// Throws `std::bad_alloc`.
  Checker(LaunchChecks& shared, const abi::Launch& launch, std::byte* localMemory, uint64_t bytes);

  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker();

  /// Takes the place of a call of the entry point.
  void run(const void* argumentBlock, const abi::GroupRange& range, void* workspace);

private:
  friend void* findCheckImport(const std::string& name);
  friend void* uncheckedHost(void* host);

  /// A work-item that has been at fault, and how often.
  struct Offender {
    abi::Extent id;
    uint64_t faults;
  };

  static const abi::Bounds* lookUp(Checker* self, uint64_t address, uint32_t hints);
  /// What older images call instead.
  static const abi::Bounds* find(Checker* self, uint64_t address);
  // The operands are those of compiler/analysis/checks.h.
  static void checkBounds(Checker* self, uint64_t x, uint64_t y, uint64_t z, uint32_t site, uint32_t flags,
                          uint32_t object, int64_t offset, uint64_t length, bool, uint64_t objectBytes);
  static void checkStamps(Checker* self, uint64_t x, uint64_t y, uint64_t z, uint32_t site, uint32_t flags,
                          uint32_t object, int64_t offset, uint64_t length, std::byte* address,
                          uint32_t epoch, uint32_t who, uint64_t bytes, uint32_t stampedBytes);
  static void checkAbsent(Checker* self, uint64_t x, uint64_t y, uint64_t z, uint32_t groupSite,
                          uint32_t ownSite);

  void enter(const void* argumentBlock, const abi::GroupRange& range, void* workspace);
  /// Marks the launch as failed. True if the fault is still to be told.
  bool notice(uint32_t site, Fault fault);
  void tell(Fault fault, const CheckedAccess& access, const std::string& details);
  void tellUnwritten(const CheckedAccess& access);
  void tellRace(const CheckedAccess& access, uint32_t other, bool otherWrote);
  void countFault(const abi::Extent& id);
  abi::Extent idOf(uint64_t item) const;

  LaunchChecks& shared_;
  const image::KernelCode& code_;
  abi::Launch launch_;
  void* uncheckedHost_;
  std::byte* localMemory_;
  std::vector<uint32_t> stamps_;
  /// The group that is running, where they run one at a time.
  std::optional<abi::GroupRange> group_;
  std::array<Offender, abi::maxLanes> offenders_{};
  std::jmp_buf escape_{};
};

} // namespace weft::host
