#include "runtime/trace/trace.h"

#include "base/join.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/process.h"
#include "image/serialise.h"
#include "image/variant.h"
#include "runtime/objects/khr_command_buffer.h"

namespace weft::trace {
namespace {

/// Above every thread's id.
constexpr uint32_t firstQueueTrack = 10'000'000;

/// Guards all `QueueTracks`, and commands that several threads work on. Nothing is locked while it is held.
Mutex& commandMutex() { return forkSafeMutex<Command>(); }

/// A trace must not make the program fail.
template <class Body>
void unlessMemoryIsShort(Body body) noexcept {
  try {
    body();
  } catch (const std::exception&) {
    return;
  }
}

const char* nameOf(cl_command_type type) {
  switch (type) {
  case CL_COMMAND_NDRANGE_KERNEL: return "empty launch";
  case CL_COMMAND_NATIVE_KERNEL: return "native kernel";
  case CL_COMMAND_READ_BUFFER: return "read buffer";
  case CL_COMMAND_WRITE_BUFFER: return "write buffer";
  case CL_COMMAND_COPY_BUFFER: return "copy buffer";
  case CL_COMMAND_FILL_BUFFER: return "fill buffer";
  case CL_COMMAND_READ_BUFFER_RECT: return "read rectangle";
  case CL_COMMAND_WRITE_BUFFER_RECT: return "write rectangle";
  case CL_COMMAND_COPY_BUFFER_RECT: return "copy rectangle";
  case CL_COMMAND_READ_IMAGE: return "read image";
  case CL_COMMAND_WRITE_IMAGE: return "write image";
  case CL_COMMAND_COPY_IMAGE: return "copy image";
  case CL_COMMAND_FILL_IMAGE: return "fill image";
  case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "copy image to buffer";
  case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy buffer to image";
  case CL_COMMAND_MAP_BUFFER: return "map buffer";
  case CL_COMMAND_MAP_IMAGE: return "map image";
  case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap";
  case CL_COMMAND_MIGRATE_MEM_OBJECTS: return "migrate";
  case CL_COMMAND_MARKER: return "marker";
  case CL_COMMAND_BARRIER: return "barrier";
  case CL_COMMAND_SVM_FREE: return "free SVM";
  case CL_COMMAND_SVM_MEMCPY: return "copy SVM";
  case CL_COMMAND_SVM_MEMFILL: return "fill SVM";
  case CL_COMMAND_SVM_MAP: return "map SVM";
  case CL_COMMAND_SVM_UNMAP: return "unmap SVM";
  case CL_COMMAND_SVM_MIGRATE_MEM: return "migrate SVM";
  case CL_COMMAND_MEMCPY_INTEL: return "copy USM";
  case CL_COMMAND_MEMFILL_INTEL: return "fill USM";
  case CL_COMMAND_MIGRATEMEM_INTEL: return "migrate USM";
  case CL_COMMAND_MEMADVISE_INTEL: return "advise USM";
  case khr::commandBufferCommand: return "command buffer";
  default: return "command";
  }
}

const char* nameOf(image::Action action) {
  switch (action) {
  case image::Action::Compile: return "compile";
  case image::Action::Link: return "link";
  case image::Action::Specialise: return "build variant";
  default: return "build";
  }
}

std::string spell(const Extent& extent, uint32_t dimensions, char separator) {
  std::string text = std::to_string(extent[0]);
  for (uint32_t i = 1; i < dimensions; ++i) text += separator + std::to_string(extent[i]);
  return text;
}

std::string kernelNames(const image::Image& image) {
  return join(image.kernels, ", ", &image::KernelInfo::name);
}

/// The first track that is free at `start`, named in `list` if it is new. Requires `commandMutex`.
QueueTracks::Lane& findLane(QueueTracks& tracks, uint64_t start, EventList& list) {
  static uint32_t nextTrack = firstQueueTrack;
  size_t index = 0;
  while (index < tracks.lanes.size() && tracks.lanes[index].busyUntil > start) ++index;
  if (index == tracks.lanes.size()) tracks.lanes.push_back({nextTrack++});
  QueueTracks::Lane& lane = tracks.lanes[index];
  if (int self = processId(); std::exchange(lane.namedIn, self) != self)
    list.nameTrack(lane.track, "queue " + std::to_string(tracks.number) +
                                   (index == 0 ? "" : ", lane " + std::to_string(index + 1)));
  return lane;
}

void writeOnThisThread(const Label& label, uint64_t start, uint64_t end) {
  EventList list;
  list.addSliceOfThisThread(label, start, end);
  write(list);
}

} // namespace

void describeLaunch(Label& label, std::string_view kernel, const NdRange& range,
                    const image::Variant& variant) {
  label.name = kernel;
  label.category = "launch";
  label.add("variant", image::describe(variant));
  label.add("global", spell(range.globalSize, range.dimensions, 'x'));
  label.add("local", spell(range.localSize, range.dimensions, 'x'));
  if (range.offset != Extent{}) label.add("offset", spell(range.offset, range.dimensions, ','));
}

void describeTransfer(Label& label, uint64_t bytes) {
  label.category = "copy";
  label.add("bytes", bytes);
}

Command::Command(cl_command_type type, const Job* job) : type_(type), job_(job) {
  if (!isOn()) return;
  slice_ = std::make_unique<Slice>();
  slice_->enqueued = monotonicTime();
  slice_->label.name = nameOf(type);
  if (job) job->describe(slice_->label);
}

void Command::markRunning() {
  if (end_ == 0) start_ = monotonicTime();
}

void Command::setTimes(uint64_t start, uint64_t end) {
  start_ = start;
  end_ = end;
}

void Command::addWork(uint64_t start) noexcept {
  uint64_t end = monotonicTime();
  unlessMemoryIsShort([&] {
    Label work;
    work.name = slice_->label.name;
    work.category = "work";
    std::lock_guard lock(commandMutex());
    slice_->list.addSliceOfThisThread(work, start, end);
  });
}

void Command::end(QueueTracks& tracks, cl_int status) noexcept {
  if (end_ == 0) end_ = monotonicTime();
  if (start_ == 0) start_ = end_;
  unlessMemoryIsShort([&] {
    if (slice_) write(tracks, status);
    if (!job_ || status != CL_COMPLETE || profile::depth() == profile::Depth::Off) return;
    profile::Entry entry;
    job_->account(entry);
    tracks.ledger.add(entry, nameOf(type_), start_, end_);
  });
}

void Command::write(QueueTracks& tracks, cl_int status) {
  auto& [label, list, enqueued] = *slice_;
  label.add("queued_ns", std::max(start_, enqueued) - enqueued);
  if (status < 0) label.add("error", std::to_string(status));
  std::unique_lock lock(commandMutex());
  QueueTracks::Lane& lane = findLane(tracks, start_, list);
  lane.busyUntil = end_;
  list.addSlice(lane.track, label, start_, end_);
  lock.unlock();
  trace::write(list);
}

void addBuild(const image::Request& request, const image::Response& response, Origin origin, Urgency urgency,
              uint64_t start) noexcept {
  uint64_t end = monotonicTime();
  unlessMemoryIsShort([&] {
    Label label;
    label.name = nameOf(request.action);
    label.category = "build";
    if (!request.kernel.empty())
      label.add("kernels", request.kernel);
    else if (std::optional<image::Image> built = image::deserialise(response.image))
      label.add("kernels", kernelNames(*built));
    label.add("cache", origin == Origin::Cache ? "hit" : "miss");
    label.add("result", response.status == image::Status::Success ? "success" : "failure");
    if (request.action == image::Action::Specialise) {
      label.add("variant", image::describe(request.variant));
      label.add("urgency", urgency == Urgency::Background ? "background" : "awaited");
    } else {
      label.add("options", request.options);
    }
    writeOnThisThread(label, start, end);
  });
}

void addLoad(const image::Image& image, uint64_t start) noexcept {
  uint64_t end = monotonicTime();
  unlessMemoryIsShort([&] {
    Label label;
    label.name = "load";
    label.category = "load";
    label.add("kernels", kernelNames(image));
    writeOnThisThread(label, start, end);
  });
}

} // namespace weft::trace
