#include "runtime/objects/queue.h"

#include "runtime/objects/device.h"
#include "runtime/trace/trace.h"

#include <mutex>

namespace weft {

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context_(&context), device_(device), deviceState_(device.makeQueueState()), flags_(flags),
      properties_(std::move(properties)) {
  static std::atomic<uint32_t> tracedQueues = 0;
  if (trace::isOn() || profile::depth() != profile::Depth::Off)
    tracks_ = std::make_unique<trace::QueueTracks>(++tracedQueues, device.type() == CL_DEVICE_TYPE_GPU);
}

Queue::~Queue() {
  if (isOnDevice()) context_->defaultQueues().forget(*this);
}

Ref<Event> Queue::enqueue(cl_command_type type, std::unique_ptr<Job> job, std::span<const cl_event> waitList,
                          const AddressHull& addresses) {
  auto command = makeRef<Event>(*this, type, std::move(job));
  enqueue(*command, waitList, addresses);
  return command;
}

void Queue::enqueue(Event& command, std::span<const cl_event> waitList, const AddressHull& addresses) {
  std::unique_lock lock(graphMutex());
  if (!waitList.empty() || barrier_) addEdges(command, waitList);
  append(command,
         waitList.empty() && (command.type() == CL_COMMAND_MARKER || command.type() == CL_COMMAND_BARRIER));
  if (!addresses.isEmpty()) {
    command.addresses_.command = &command;
    command.addresses_.hull = addresses;
    context_->addressUsers().add(command.addresses_);
  }
  bool isReady = command.blockers_ == 0;
  lock.unlock();
  if (isReady) command.start();
}

void Queue::addEdges(Event& command, std::span<const cl_event> waitList) {
  // Memory first: running out of it must not leave half of the edges behind.
  auto isPending = [](cl_event event) { return !static_cast<Event*>(event)->hasEnded(); };
  command.edges_.reserve(std::ranges::count_if(waitList, isPending) + (barrier_ ? 1 : 0));
  if (command.follows_) command.streamWaits_.reserve(command.edges_.capacity());
  for (cl_event event : waitList) command.dependOn(*static_cast<Event*>(event), true);
  if (barrier_) command.dependOn(*barrier_, false);
}

void Queue::append(Event& command, bool awaitsAll) {
  command.self_ = &command;
  command.sequence_ = ++commandCount_;
  command.previous_ = std::exchange(newest_, &command);
  if (command.previous_) {
    command.previous_->next_ = &command;
    // This needs no edges: it is over when the command is the oldest in the list.
    command.awaitsEarlier_ =
        isInOrder() ? !(command.blockers_ == 0 && command.mayFollow(*command.previous_)) : awaitsAll;
    command.blockers_ += command.awaitsEarlier_;
  }
  if (!isInOrder() && command.type() == CL_COMMAND_BARRIER) barrier_ = &command;
}

void Queue::noteFaultOf(const Event& command, cl_int status) {
  unheardFault_ = std::min(unheardFault_.load(), command.sequence_);
  noteFault(status);
}

void Queue::remove(Event& command) {
  if (command.previous_) command.previous_->next_ = command.next_;
  (command.next_ ? command.next_->previous_ : newest_) = command.previous_;
  if (barrier_ == &command) barrier_ = nullptr;
  if (command.addresses_.command) context_->addressUsers().remove(command.addresses_);
}

void Queue::finish() {
  std::unique_lock lock(graphMutex());
  if (!newest_) return;
  bool endsLast = isInOrder() || !newest_->previous_;
  Ref<Event> last = endsLast ? newest_ : nullptr;
  lock.unlock();
  if (!endsLast) {
    last = makeRef<Event>(*this, CL_COMMAND_MARKER, nullptr);
    // It is none of the application's commands.
    last->traced_.reset();
    enqueue(*last, {}, {});
  }
  last->wait();
}

} // namespace weft
