#include "runtime/queue.h"

#include "runtime/device.h"
#include "runtime/trace.h"

#include <mutex>

namespace weft {

Queue::Queue(Context& context, Device& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context_(&context), device_(device), deviceState_(device.makeQueueState()), flags_(flags),
      properties_(std::move(properties)) {
  static std::atomic<uint32_t> tracedQueues = 0;
  if (trace::isOn()) tracks_ = std::make_unique<trace::QueueTracks>(++tracedQueues);
  std::lock_guard lock(graphMutex());
  context.queues_.push_back(this);
}

Queue::~Queue() {
  std::lock_guard lock(graphMutex());
  std::erase(context_->queues_, this);
}

std::vector<Ref<Event>> Queue::commandsThatTouch(const Context& context, uintptr_t start, size_t size) {
  std::vector<Ref<Event>> commands;
  std::lock_guard lock(graphMutex());
  for (const Queue* queue : context.queues_)
    for (Event* command = queue->newest_; command; command = command->previous_) {
      if (!command->addresses_.touches(start, size)) continue;
      commands.emplace_back(command);
      // The earlier ones end before it.
      if (queue->isInOrder()) break;
    }
  return commands;
}

Ref<Event> Queue::enqueue(cl_command_type type, std::unique_ptr<Job> job, std::span<const cl_event> waitList,
                          const AddressHull& addresses) {
  auto command = makeRef<Event>(*this, type, std::move(job));
  command->addresses_ = addresses;
  std::unique_lock lock(graphMutex());
  addEdges(*command, waitList);
  append(*command);
  bool isReady = command->blockers_ == 0;
  lock.unlock();
  if (isReady) command->start();
  return command;
}

void Queue::addEdges(Event& command, std::span<const cl_event> waitList) {
  bool waitsForAll =
      waitList.empty() && (command.type() == CL_COMMAND_MARKER || command.type() == CL_COMMAND_BARRIER);
  auto forEachDependency = [&](auto visit) {
    for (cl_event event : waitList) visit(*static_cast<Event*>(event), true);
    if (isInOrder()) return;
    if (waitsForAll)
      for (Event* earlier = newest_; earlier; earlier = earlier->previous_) visit(*earlier, false);
    else if (barrier_)
      visit(*barrier_, false);
  };
  // Memory first: running out of it must not leave half of the edges behind.
  forEachDependency([&](Event& earlier, bool) { earlier.reserveEdges(waitList.size() + 1); });
  forEachDependency([&](Event& earlier, bool passesFailure) { command.dependOn(earlier, passesFailure); });
}

void Queue::append(Event& command) {
  command.self_ = &command;
  command.sequence_ = ++commandCount_;
  command.previous_ = std::exchange(newest_, &command);
  if (command.previous_) {
    command.previous_->next_ = &command;
    // In order, the link itself is the edge.
    command.awaitsPrevious_ =
        isInOrder() && !(command.blockers_ == 0 && command.mayFollow(*command.previous_));
    command.blockers_ += command.awaitsPrevious_;
  }
  if (!isInOrder() && command.type() == CL_COMMAND_BARRIER) barrier_ = &command;
}

void Queue::remove(Event& command) {
  if (command.previous_) command.previous_->next_ = command.next_;
  (command.next_ ? command.next_->previous_ : newest_) = command.previous_;
  if (barrier_ == &command) barrier_ = nullptr;
}

void Queue::finish() {
  for (uint64_t limit = UINT64_MAX;;) {
    std::unique_lock lock(graphMutex());
    limit = std::min(limit, commandCount_);
    Event* found = newest_;
    while (found && found->sequence() > limit) found = found->previous_;
    if (!found) return;
    Ref<Event> command(found);
    lock.unlock();
    command->wait();
    if (isInOrder()) return;
  }
}

} // namespace weft
