// Puts builds and commands on the timeline, which requires `trace::isOn`, and commands in a profile. What is
// `noexcept` loses its slice if memory runs out.
#pragma once

#include "runtime/build/compiler.h"
#include "runtime/objects/device.h"
#include "runtime/objects/recycled.h"
#include "runtime/profile/profile.h"
#include "runtime/trace/trace_file.h"

namespace weft::trace {

/// For `Job::describe`, so that all devices use the same words.
void describeLaunch(Label& label, std::string_view kernel, const NdRange& range,
                    const image::Variant& variant);
void describeTransfer(Label& label, uint64_t bytes);

/// The tracks of one queue. Commands that overlap, as they may out of order, need one each.
struct QueueTracks {
  struct Lane {
    uint32_t track;
    uint64_t busyUntil = 0;
    /// The process that has named the track.
    int namedIn = 0;
  };

  QueueTracks(uint32_t number, bool isOnGpu) : number(number), ledger(isOnGpu) {}

  /// Counts the process's queues from 1.
  uint32_t number;
  std::vector<Lane> lanes;
  profile::QueueLedger ledger;
};

/// One command, from its enqueue to its end.
class Command final : public Recycled<Command> {
public:
  /// `job` may be null, and must last until `end`.
  Command(cl_command_type type, const Job* job);

  void markRunning();
  /// For a device that times its jobs itself.
  void setTimes(uint64_t start, uint64_t end);
  bool isOnTimeline() const { return slice_ != nullptr; }
  /// For the device, if so: the calling thread has worked on the command from `start` until now. Any number
  /// of threads may call this at once.
  void addWork(uint64_t start) noexcept;
  /// Writes the command to the timeline and the profile.
  void end(QueueTracks& tracks, cl_int status) noexcept;

private:
  struct Slice {
    Label label;
    EventList list;
    uint64_t enqueued;
  };

  void write(QueueTracks& tracks, cl_int status);

  cl_command_type type_;
  const Job* job_;
  /// Null unless there is a timeline.
  std::unique_ptr<Slice> slice_;
  uint64_t start_ = 0;
  uint64_t end_ = 0;
};

enum class Origin : uint8_t { Cache, Compiler };

/// These two add a slice to the calling thread, from `start` until now.
void addBuild(const image::Request& request, const image::Response& response, Origin origin, Urgency urgency,
              uint64_t start) noexcept;
void addLoad(const image::Image& image, uint64_t start) noexcept;

} // namespace weft::trace
