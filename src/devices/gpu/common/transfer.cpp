#include "devices/gpu/common/transfer.h"

#include "runtime/trace/trace.h"

#include <bit>
#include <cstring>

namespace weft::gpu {
namespace {

Address addressOf(const CopyEnd& side, Gpu& gpu) {
  return (side.buffer ? side.buffer->addressIn(gpu) : reinterpret_cast<uintptr_t>(side.host)) + side.offset;
}

void copyBox(const Driver& driver, BoxEnd target, BoxEnd source, Extent region, StreamHandle stream) {
  if (region[0] == 0) return;
  if (region[1] * region[2] == 1)
    return driver.check(driver.copy(target.address, source.address, region[0], stream), "a copy");
  bool hasWholeRows = region[2] == 1 ||
                      (target.slicePitch % target.rowPitch == 0 && source.slicePitch % source.rowPitch == 0);
  if (Result result = hasWholeRows ? driver.copyBox(target, source, region, stream) : invalidValue;
      result != invalidValue)
    return driver.check(result, "a copy");
  auto pitch = region[2] > 1 ? &BoxEnd::slicePitch : &BoxEnd::rowPitch;
  for (size_t left = std::exchange(region[region[2] > 1 ? 2 : 1], 1); left != 0; --left) {
    copyBox(driver, target, source, region, stream);
    target.address += target.*pitch;
    source.address += source.*pitch;
  }
}

class Copy final : public StreamJob {
public:
  Copy(Gpu& gpu, CopyEnd target, CopyEnd source, const Extent& region)
      : target_(std::move(target)), source_(std::move(source)), region_(region), to_(addressOf(target_, gpu)),
        from_(addressOf(source_, gpu)) {}

  /// The driver copies the host's memory during the call, after waiting for the stream.
  Streaming streaming() const override {
    return target_.buffer && source_.buffer ? Streaming::Follows : Streaming::Joins;
  }

  void issue(const Driver& driver, StreamHandle stream) override {
    BoxEnd target = endOf(target_, to_);
    if (source_.rowPitch != 0 || source_.slicePitch != 0)
      return copyBox(driver, target, endOf(source_, from_), region_, stream);
    // One row is the source of all. Each copy doubles what is there.
    Extent done{region_[0], 1, 1};
    copyBox(driver, target, endOf(source_, from_), done, stream);
    for (size_t axis : {1, 2})
      for (; done[axis] < region_[axis]; done[axis] = std::min(2 * done[axis], region_[axis])) {
        BoxEnd next = target;
        next.address += done[axis] * (axis == 1 ? target.rowPitch : target.slicePitch);
        Extent part = done;
        part[axis] = std::min(done[axis], region_[axis] - done[axis]);
        copyBox(driver, next, target, part, stream);
      }
  }

  std::string subject() const override { return "a copy"; }
  void describe(trace::Label& label) const override { trace::describeTransfer(label, itemCount(region_)); }
  void account(profile::Entry& entry) const override { entry = {.isCopy = true, .size = itemCount(region_)}; }

private:
  static BoxEnd endOf(const CopyEnd& side, Address address) {
    return {address, static_cast<bool>(side.buffer), side.rowPitch, side.slicePitch};
  }

  CopyEnd target_;
  CopyEnd source_;
  Extent region_;
  Address to_;
  Address from_;
};

/// A small read by way of pinned memory, which unlike a `Copy` need not wait for the stream.
class StagedRead final : public StreamJob {
public:
  StagedRead(Gpu& gpu, const CopyEnd& target, CopyEnd source, size_t size)
      : gpu_(gpu), source_(std::move(source)), to_(static_cast<std::byte*>(target.host) + target.offset),
        from_(addressOf(source_, gpu)), size_(size), staging_(gpu.takeStaging()) {}
  StagedRead(const StagedRead&) = delete;
  StagedRead& operator=(const StagedRead&) = delete;
  ~StagedRead() override {
    if (staging_) gpu_.giveStaging(staging_);
  }

  bool hasStaging() const { return staging_ != 0; }
  void issue(const Driver& driver, StreamHandle stream) override {
    driver.check(driver.copy(staging_, from_, size_, stream), "a copy");
  }
  void conclude() override { std::memcpy(to_, std::bit_cast<const void*>(staging_), size_); }

  std::string subject() const override { return "a copy"; }
  void describe(trace::Label& label) const override { trace::describeTransfer(label, size_); }
  void account(profile::Entry& entry) const override { entry = {.isCopy = true, .size = size_}; }

private:
  Gpu& gpu_;
  CopyEnd source_;
  std::byte* to_;
  Address from_;
  size_t size_;
  Address staging_;
};

class Fill final : public StreamJob {
public:
  Fill(Gpu& gpu, CopyEnd target, size_t size, std::span<const std::byte> pattern)
      : target_(std::move(target)), address_(addressOf(target_, gpu)), size_(size), period_(pattern.size()) {
    while (period_ > 1 && std::memcmp(pattern.data(), &pattern[period_ / 2], period_ / 2) == 0) period_ /= 2;
    std::memcpy(words_.data(), pattern.data(), period_);
  }

  void issue(const Driver& driver, StreamHandle stream) override {
    if (size_ == 0) return;
    if (period_ == 1) return driver.check(driver.fillBytes(address_, words_[0], size_, stream), "a fill");
    if (period_ == 2)
      return driver.check(driver.fillShorts(address_, words_[0], size_ / 2, stream), "a fill");
    if (period_ == 4) return driver.check(driver.fillWords(address_, words_[0], size_ / 4, stream), "a fill");
    // The driver has no longer patterns, so the first is written and then doubled.
    driver.check(driver.copy(address_, reinterpret_cast<uintptr_t>(words_.data()), period_, stream),
                 "a fill");
    for (size_t done = period_; done < size_; done *= 2)
      driver.check(driver.copy(address_ + done, address_, std::min(done, size_ - done), stream), "a fill");
  }

  Streaming streaming() const override { return period_ <= 4 ? Streaming::Follows : Streaming::Joins; }
  std::string subject() const override { return "a fill"; }
  void describe(trace::Label& label) const override { trace::describeTransfer(label, size_); }
  void account(profile::Entry& entry) const override { entry = {.isCopy = true, .size = size_}; }

private:
  CopyEnd target_;
  Address address_;
  size_t size_;
  size_t period_;
  std::array<uint32_t, maxFillPatternBytes / 4> words_{};
};

class Prefetch final : public StreamJob {
public:
  Prefetch(const void* address, size_t size, int destination)
      : address_(reinterpret_cast<uintptr_t>(address)), size_(size), destination_(destination) {}

  /// A refusal does no harm, since pages also move on demand.
  void issue(const Driver& driver, StreamHandle stream) override {
    driver.prefetch(address_, size_, destination_, stream);
  }
  bool suitsGraphs() const override { return false; }
  std::string subject() const override { return "a migration"; }
  void describe(trace::Label& label) const override { trace::describeTransfer(label, size_); }
  void account(profile::Entry& entry) const override { entry = {.isCopy = true, .size = size_}; }

private:
  Address address_;
  size_t size_;
  int destination_;
};

} // namespace

std::unique_ptr<Job> makePrefetch(const void* address, size_t size, int destination) {
  return std::make_unique<Prefetch>(address, size, destination);
}

std::unique_ptr<Job> makeCopy(Gpu& gpu, CopyEnd target, CopyEnd source, const Extent& region) {
  if (target.isUnshared && source.buffer && region[1] * region[2] == 1 && region[0] != 0 &&
      region[0] <= Gpu::stagingBytes)
    if (auto read = std::make_unique<StagedRead>(gpu, target, source, region[0]); read->hasStaging())
      return read;
  return std::make_unique<Copy>(gpu, std::move(target), std::move(source), region);
}

std::unique_ptr<Job> makeFill(Gpu& gpu, CopyEnd target, size_t size, std::span<const std::byte> pattern) {
  return std::make_unique<Fill>(gpu, std::move(target), size, pattern);
}

} // namespace weft::gpu
