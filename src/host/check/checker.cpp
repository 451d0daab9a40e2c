#include "host/check/checker.h"

#include "runtime/objects/event.h"
#include "runtime/objects/queue.h"

#include <bit>
#include <cstring>
#include <mutex>

namespace weft::host {
namespace {

using namespace abi::stamp;

/// A work-item that keeps failing is likely to be in a loop that its lost accesses would have ended.
constexpr uint64_t mostFaultsOfOneItem = 1 << 20;
constexpr size_t stampPadding = size_t{abi::maxLanes} * abi::mostInlineStamps;

/// The last that has entered a kernel on this thread, while it lives.
thread_local Checker* latest = nullptr;

bool isAnothers(uint32_t stamp, uint32_t own) { return ((stamp & ~atomic) ^ own) - 1 < firstEpoch - 1; }

bool conflicts(uint32_t stamp, uint32_t own, bool isAtomic) {
  return isAnothers(stamp, own) && !(isAtomic && stamp & atomic) && own < lastEpoch;
}

uint32_t renewed(uint32_t stamp, uint32_t own, bool isAtomic) {
  bool staysAtomic = isAtomic && ((stamp ^ own) >= firstEpoch || stamp & atomic);
  return (isAnothers(stamp, own) ? (own & lastEpoch) | several : own) | (staysAtomic ? atomic : 0);
}

} // namespace

void* findCheckImport(const std::string& name) {
  if (name == "check_find") return asImport(&Checker::find);
  if (name == "check_look_up") return asImport(&Checker::lookUp);
  if (name == "check_bounds") return asImport(&Checker::checkBounds);
  if (name == "check_stamps") return asImport(&Checker::checkStamps);
  return name == "check_absent" ? asImport(&Checker::checkAbsent) : nullptr;
}

void* uncheckedHost(void* host) { return host && host == latest ? latest->uncheckedHost_ : host; }

cl_int LaunchChecks::conclude(Event& event) {
  if (!hasFailed_) return CL_COMPLETE;
  for (const std::string& message : messages_) event.context().reportError(message.c_str());
  event.queue()->noteFault(CL_OUT_OF_RESOURCES);
  return CL_OUT_OF_RESOURCES;
}

Checker::Checker(LaunchChecks& shared, const abi::Launch& launch, std::byte* localMemory, uint64_t bytes)
    : abi::Checks{shared.addresses_.arguments(), reinterpret_cast<uintptr_t>(localMemory), bytes, {}, {}},
      shared_(shared), code_(shared.loaded_.code), launch_(launch), uncheckedHost_(launch.host),
      localMemory_(localMemory),
      stamps_(code_.checked.stampedBytes ? 2 * (bytes / code_.checked.stampedBytes + stampPadding) : 0) {
  lastWriters = stamps_.data();
  lastReaders = stamps_.data() + stamps_.size() / 2;
  launch_.host = this;
}

Checker::~Checker() {
  if (latest == this) latest = nullptr;
}

void Checker::run(const void* argumentBlock, const abi::GroupRange& range, void* workspace) {
  if (code_.cpu.fusesGroups) return enter(argumentBlock, range, workspace);
  for (uint64_t z = range.begin[2]; z < range.end[2]; ++z)
    for (uint64_t y = range.begin[1]; y < range.end[1]; ++y)
      for (uint64_t x = range.begin[0]; x < range.end[0]; ++x) {
        if (code_.checked.stampedBytes)
          for (uint32_t* stamps : {lastWriters, lastReaders})
            std::fill_n(stamps, localBytes / code_.checked.stampedBytes, 0);
        group_ = {{x, y, z}, {x + 1, y + 1, z + 1}, range.localSize};
        enter(argumentBlock, *group_, workspace);
      }
}

void Checker::enter(const void* argumentBlock, const abi::GroupRange& range, void* workspace) {
  latest = this;
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): kernels have no tables for unwinding.
  if (!shared_.isAbandoned_ && setjmp(escape_) == 0)
    shared_.loaded_.entry(argumentBlock, &launch_, &range, localMemory_, workspace);
}

const abi::Bounds* Checker::find(Checker* self, uint64_t address) { return lookUp(self, address, 0); }

const abi::Bounds* Checker::lookUp(Checker* self, uint64_t address, uint32_t hints) {
  if (address - self->localStart < self->localBytes && !(hints & abi::MayBeEnd)) hints |= abi::IsInThread;
  return &self->shared_.addresses_.find(address, hints);
}

void Checker::checkBounds(Checker* self, uint64_t x, uint64_t y, uint64_t z, uint32_t site, uint32_t flags,
                          uint32_t object, int64_t offset, uint64_t length, bool, uint64_t objectBytes) {
  auto start = static_cast<uint64_t>(offset);
  bool isInside = start <= objectBytes && length <= objectBytes - start;
  Fault fault = !isInside                  ? Fault::OutOfBounds
                : flags & abi::IsForbidden ? Fault::ReadOnly
                                           : Fault::Misaligned;
  if (self->notice(site, fault))
    self->tell(fault, {{x, y, z}, site, flags, object, offset, length},
               isInside ? "" : ", which has " + std::to_string(objectBytes) + " bytes");
  self->countFault({x, y, z});
}

void Checker::checkStamps(Checker* self, uint64_t x, uint64_t y, uint64_t z, uint32_t site, uint32_t flags,
                          uint32_t object, int64_t offset, uint64_t length, std::byte* address,
                          uint32_t epoch, uint32_t who, uint64_t bytes, uint32_t stampedBytes) {
  uint64_t start = reinterpret_cast<uintptr_t>(address) - self->localStart;
  if (start >= self->localBytes || length > self->localBytes - start || length == 0) return;
  int shift = std::countr_zero(stampedBytes);
  if (flags & abi::OnlyProbes) {
    const uint32_t* end = self->lastWriters + ((start + length - 1) >> shift) + 1;
    if (std::all_of<const uint32_t*>(self->lastWriters + (start >> shift), end, std::logical_not()))
      self->tellUnwritten({{x, y, z}, site, flags, object, offset, length});
    return;
  }
  uint32_t own = epoch | who;
  bool isAtomic = flags & (abi::IsAtomic | abi::IsPolling);
  bool writes = flags & abi::Writes;
  uint32_t rivalWriter = 0;
  uint32_t rivalReader = 0;
  uint64_t unwritten = 0;
  for (uint64_t index = start >> shift; index < (start + length) >> shift; ++index) {
    uint32_t& writer = self->lastWriters[index];
    uint32_t& reader = self->lastReaders[index];
    if (conflicts(writer, own, isAtomic)) rivalWriter = writer;
    if (writes && conflicts(reader, own, isAtomic)) rivalReader = reader;
    unwritten += writer == 0;
    uint32_t& changed = writes ? writer : reader;
    changed = renewed(changed, own, isAtomic);
  }
  if (flags & abi::HasValue) {
    // Work-items that all store the same value, as to raise a flag, do no harm.
    if (rivalWriter && std::memcmp(address, &bytes, length) == 0) rivalWriter = 0;
    std::memcpy(address, &bytes, length);
  }
  bool isUnwritten = flags & abi::Reads && unwritten >= (flags & abi::MayHaveGaps ? length >> shift : 1);
  if (!rivalWriter && !rivalReader && !isUnwritten) [[likely]]
    return;
  CheckedAccess access{{x, y, z}, site, flags, object, offset, length};
  if (isUnwritten) self->tellUnwritten(access);
  if ((rivalWriter || rivalReader) && self->notice(site, Fault::Race))
    self->tellRace(access, rivalWriter ? rivalWriter : rivalReader, rivalWriter != 0);
}

void Checker::checkAbsent(Checker* self, uint64_t x, uint64_t y, uint64_t z, uint32_t groupSite,
                          uint32_t ownSite) {
  const std::string& groupPlace = self->code_.checked.sites[groupSite];
  const std::string& ownPlace = self->code_.checked.sites[ownSite];
  uint32_t site = groupPlace.empty() ? ownSite : groupSite;
  if ((groupPlace.empty() && ownPlace.empty()) || !self->notice(site, Fault::Barrier)) return;
  self->tell(Fault::Barrier, {{x, y, z}, site, 0, 0, 0, 0},
             groupPlace.empty() ? ": it reaches this barrier, and part of its group does not"
             : ownPlace.empty() ? ": part of its group reaches this barrier, and it does not"
                                : ": part of its group reaches this barrier, and it the one at " + ownPlace);
}

bool Checker::notice(uint32_t site, Fault fault) {
  if (!shared_.hasFailed_.load(std::memory_order_relaxed)) shared_.hasFailed_ = true;
  return shared_.loaded_.findings->isFirstAtSite(site, fault);
}

void Checker::tell(Fault fault, const CheckedAccess& access, const std::string& details) {
  const std::string& place = code_.checked.sites[access.site];
  std::string name = nameOf(fault, access.flags);
  if (!shared_.loaded_.findings->isFirstOf(place + (fault == Fault::Race ? "race" : name) +
                                           std::to_string(access.object)))
    return;
  // A row that runs on into the next counts past the group's width.
  abi::Extent id = access.globalId;
  if (uint64_t column = group_ ? id[0] - idOf(0)[0] : 0; column != 0 && column >= group_->localSize[0])
    id = idOf(column);
  std::string message = place + ": kernel '" + code_.name + "', work-item " + describeId(id) + ": " + name +
                        (fault == Fault::Barrier ? "" : ' ' + describeTarget(access, code_)) + details;
  std::fputs(("weft: " + message + '\n').c_str(), stderr);
  std::lock_guard lock(shared_.mutex_);
  shared_.messages_.push_back(std::move(message));
}

void Checker::tellUnwritten(const CheckedAccess& access) {
  if (notice(access.site, Fault::Unwritten))
    tell(Fault::Unwritten, access, ", which this group has never written");
}

void Checker::tellRace(const CheckedAccess& access, uint32_t other, bool otherWrote) {
  std::string rival = other & several || !group_ ? "other work-items have"
                                                 : "work-item " + describeId(idOf(other % several)) + " has";
  tell(Fault::Race, access,
       ", which " + rival + (otherWrote ? " written" : " read") + " with no barrier since");
}

void Checker::countFault(const abi::Extent& id) {
  Offender& offender = offenders_[(id[0] + id[1] + id[2]) % offenders_.size()];
  offender = {id, offender.id == id ? offender.faults + 1 : 1};
  if (offender.faults < mostFaultsOfOneItem) return;
  shared_.isAbandoned_ = true;
  std::longjmp(escape_, 1); // NOLINT(modernize-avoid-setjmp-longjmp): see `enter`.
}

/// Work-items are counted along the vector dimension first.
abi::Extent Checker::idOf(uint64_t item) const {
  abi::Extent id{};
  uint32_t along = code_.vectorDimension;
  for (uint32_t dimension : {along, along == 0 ? 1U : 0U, along == 2 ? 1U : 2U}) {
    id[dimension] = launch_.globalOffset[dimension] +
                    group_->begin[dimension] * launch_.enqueuedLocalSize[dimension] +
                    item % group_->localSize[dimension];
    item /= group_->localSize[dimension];
  }
  return id;
}

} // namespace weft::host
