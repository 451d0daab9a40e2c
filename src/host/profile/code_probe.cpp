#include "host/profile/code_probe.h"

#include "base/os/files.h"
#include "base/os/private_files.h"
#include "base/os/process.h"
#include "base/os/sampler.h"
#include "image/native_target.h"
#include "runtime/build/specialise.h"

namespace weft::host {
namespace {

using image::profile::Counts;
using image::profile::Samples;

/// The twin may run for this long and for a share of the variant's time, but leaves half for samples.
constexpr uint64_t earlyNanoseconds = 5'000'000;
constexpr uint64_t laterShare = 50;
constexpr size_t longestProbe = 64;

bool mayBeCounted(const LoadedKernel& loaded) {
  // The twin of relaxed maths may round otherwise, and that of deferred code would be other code.
  return !loaded.variant.isChecked && !loaded.code.cpu.isDeferred &&
         (!loaded.code.hasRelaxedMaths || profile::depth() == profile::Depth::All);
}

} // namespace

CodeProbe::CodeProbe(const LoadedKernel& code, const VariantSource& source, const NativeLibrary& general)
    : source_(source), general_(general), variant_(code.variant),
      workspaceBytes_(code.code.cpu.workspaceBytes) {
  if (!mayBeCounted(code)) state_ = settled;
  LoadedFile file = fileAround(reinterpret_cast<const void*>(code.entry));
  std::string library = readFile(file.path).value_or("");
  base_ = file.base;
  libraryBytes_ = std::min<uint64_t>(library.size(), Samples::calledBit);
  std::string name = hashOf(library).hex();
  if (std::string path = profile::folder() + '/' + name; !exists(path)) putInPlace(path, library);
  samples_ = write(profile::folder(),
                   Samples{image::profile::identityOf(*source.binary), source.kernel, source.target, variant_,
                           name, code.code.hasRelaxedMaths},
                   Samples::FirstSlot + Samples::slots);
}

bool CodeProbe::addSample(uintptr_t instruction, uint64_t microseconds) const {
  uint64_t address = instruction - base_;
  if (address >= libraryBytes_) {
    uintptr_t caller = Sampler::callerWithin(base_, base_ + libraryBytes_);
    if (caller == 0) return false;
    address = (caller - base_) | Samples::calledBit;
  }
  for (size_t step = 0; samples_ && step < longestProbe; ++step) {
    std::atomic<uint64_t>& slot = samples_[Samples::FirstSlot + (address + step * step) % Samples::slots];
    uint64_t found = 0;
    if (!slot.compare_exchange_strong(found, address << 32) && found >> 32 != address) continue;
    // A slot is full after an hour.
    if (static_cast<uint32_t>(found) + microseconds < UINT32_MAX / 8 * 7) slot += microseconds;
    samples_.add(Samples::Microseconds, microseconds);
    samples_.add(Samples::Count, 1);
    break;
  }
  return true;
}

void CodeProbe::addBox(uint64_t items, uint64_t nanoseconds, uint64_t standsFor) {
  nanoseconds_ += nanoseconds;
  items_ += items;
  standsFor_ += standsFor;
}

uint64_t CodeProbe::nanosecondsFor(uint64_t items) const {
  uint64_t done = items_;
  return done == 0 ? 0 : static_cast<__uint128_t>(nanoseconds_) * items / done;
}

void CodeProbe::obtainTwin() {
  if (int32_t expected = unbuilt; !state_.compare_exchange_strong(expected, processId())) {
    while (state_ == processId()) futexWait(state_, processId());
    return;
  }
  try {
    buildTwin();
  } catch (const std::exception&) {
    twin_.reset();
  }
  state_ = settled;
  futexWake(state_);
}

void CodeProbe::buildTwin() {
  CodeWanted wanted{variant_, source_.kernel, source_.target};
  wanted.variant.isCounted = true;
  Specialised built = specialise(*source_.binary, wanted);
  const image::NativeCode* code = findCode(built.image, wanted, image::runsOnHost);
  // It runs in the memory that was claimed for the variant.
  if (!code || code->kernels.front().cpu.workspaceBytes > workspaceBytes_) return;
  const std::vector<image::Counter>& counters = code->kernels.front().counters;
  twin_.emplace(*code, general_, source_.kernel);
  table_ = {static_cast<uint64_t*>(twin_->library.symbol(abi::countersPrefix + source_.kernel)),
            counters.size() * abi::CountWords};
  counts_ = write(profile::folder(),
                  Counts{image::profile::identityOf(*source_.binary), source_.kernel, variant_, counters},
                  Counts::FirstCount + table_.size());
}

abi::KernelEntry CodeProbe::claimTwin() {
  uint64_t own = nanoseconds_;
  bool isDue = own != 0 && countedNanoseconds_ <= std::min(own, earlyNanoseconds + standsFor_ / laterShare);
  return isDue && state_ == settled && twin_ && counting_.tryLock() ? twin_->kernel.entry : nullptr;
}

void CodeProbe::addCountedBox(uint64_t items, uint64_t nanoseconds) {
  countedNanoseconds_ += nanoseconds;
  counts_.add(Counts::Items, items);
  for (size_t index = 0; index < table_.size(); ++index)
    counts_.add(Counts::FirstCount + index, std::exchange(table_[index], 0));
  counting_.unlock();
}

} // namespace weft::host
