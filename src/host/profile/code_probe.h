#pragma once

#include "host/code/native_library.h"
#include "host/tuning/tuner.h"
#include "runtime/profile/profile.h"

namespace weft::host {

/// Measures one variant of a kernel: where its samples fall, and what its *twin* counts. The twin is the same
/// code with counters, and runs a small share of the boxes in its place. Any thread may call each function.
class CodeProbe {
public:
  /// `source` and `general` must outlive this.
  CodeProbe(const LoadedKernel& code, const VariantSource& source, const NativeLibrary& general);

  /// For the signal's handler. False if the thread was not in the kernel.
  bool addSample(uintptr_t instruction, uint64_t microseconds) const;

  /// For a box that the variant itself has run. It `standsFor` those of launches that nobody has watched too.
  void addBox(uint64_t items, uint64_t nanoseconds, uint64_t standsFor);
  /// An estimate for all launches.
  uint64_t nanoseconds() const { return standsFor_; }
  /// What the boxes so far predict; zero before the first.
  uint64_t nanosecondsFor(uint64_t items) const;

  bool lacksTwin() const { return state_ != settled; }
  /// Builds it, or waits for the thread that does.
  void obtainTwin();
  /// Null unless the twin should run the next box. The caller then has it to itself until `addCountedBox`.
  abi::KernelEntry claimTwin();
  void addCountedBox(uint64_t items, uint64_t nanoseconds);

private:
  /// While the twin is built, the state is the id of the process, which the child of a fork does not wait
  /// for.
  static constexpr int32_t unbuilt = 0;
  static constexpr int32_t settled = -1;

  void buildTwin();

  const VariantSource& source_;
  const NativeLibrary& general_;
  image::Variant variant_;
  uint64_t workspaceBytes_;
  uintptr_t base_ = 0;
  uint64_t libraryBytes_ = 0;
  profile::Sheet samples_;
  std::atomic<uint64_t> nanoseconds_ = 0;
  std::atomic<uint64_t> items_ = 0;
  std::atomic<uint64_t> standsFor_ = 0;

  std::atomic<int32_t> state_ = unbuilt;
  std::optional<LoadedVariant> twin_;
  std::span<uint64_t> table_;
  profile::Sheet counts_;
  Mutex counting_;
  std::atomic<uint64_t> countedNanoseconds_ = 0;
};

} // namespace weft::host
