#include "host/enqueue/parent_launch.h"

namespace weft::host {

ParentLaunch::ParentLaunch(const Device& device, const Kernel& kernel, NdRange range,
                           const std::function<std::unique_ptr<Job>(const NdRange&)>& prepare)
    : device_(device), kernel_(const_cast<Kernel*>(&kernel)) {
  if (!kernel.info().isBlock) defaultQueue_ = kernel.context().defaultQueues().find(device);
  for (const Kernel::Argument& argument : kernel.arguments())
    if (argument.queue) queues_.emplace_back(argument.queue);
  range.host = this;
  body_ = prepare(range);
}

void ParentLaunch::descendFrom(const ParentLaunch& parent, std::shared_ptr<void> literal,
                               Ref<DeviceEvent> event) {
  defaultQueue_ = parent.defaultQueue_;
  literal_ = std::move(literal);
  ownEvent_ = std::move(event);
}

void ParentLaunch::addChild(Ref<Event> command, std::vector<Ref<Event>> waits) {
  std::lock_guard lock(mutex_);
  children_.push_back({std::move(command), std::move(waits)});
}

void ParentLaunch::start(Event& event) {
  event_ = &event;
  startTime_ = monotonicTime();
  body_->start(event);
}

bool ParentLaunch::lingers(Event& event, cl_int status) {
  if (endTime_ != 0 || !event_) return false;
  endTime_ = monotonicTime();
  if (children_.empty()) {
    noteTimes();
    return false;
  }
  event.markOwnEnd();
  status_ = status;
  for (const Child& child : std::exchange(children_, {})) release(child, status);
  countEnd(CL_COMPLETE);
  return true;
}

/// A callback counts the child, since callbacks never nest, however many generations end at once.
void ParentLaunch::release(const Child& child, cl_int ownStatus) try {
  std::vector<cl_event> waits(child.waits.size());
  std::ranges::transform(child.waits, waits.begin(), &Ref<Event>::get);
  // A launch that has failed may have left its children's data unwritten.
  Ref<Event> failure = ownStatus == CL_COMPLETE ? nullptr : makeRef<Event>(kernel_->context());
  if (failure) {
    failure->setUserStatus(ownStatus);
    waits.push_back(failure.get());
  }
  child.command->queue()->enqueue(*child.command, waits, {});
  if (child.command->type() == CL_COMMAND_MARKER) return;
  ++unfinished_;
  try {
    child.command->addCallback(
        CL_COMPLETE,
        [](cl_event, cl_int status, void* self) { static_cast<ParentLaunch*>(self)->countEnd(status); },
        this);
  } catch (const std::bad_alloc&) {
    countEnd(child.command->wait());
  }
} catch (const std::bad_alloc&) {
  status_ = CL_OUT_OF_HOST_MEMORY;
}

void ParentLaunch::countEnd(cl_int status) {
  cl_int none = CL_COMPLETE;
  status_.compare_exchange_strong(none, status);
  if (--unfinished_ != 0) return;
  noteTimes();
  event_->end(status_);
}

void ParentLaunch::noteTimes() {
  if (!ownEvent_) return;
  uint64_t start = event_->isProfiled() ? event_->timeOf(CL_RUNNING) : startTime_;
  ownEvent_->setTimes({endTime_ - start, monotonicTime() - start});
}

} // namespace weft::host
