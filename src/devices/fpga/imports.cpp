#include "devices/fpga/imports.h"

#include "devices/fpga/design.h"
#include "devices/fpga/scheduler.h"
#include "host/code/imports.h"
#include "runtime/memory/pipe.h"

namespace weft::fpga {
namespace {

template <bool (Channel::*Move)(Fibre&, void*, bool), bool MayBlock>
int useChannel(uint64_t number, void* packet, uint32_t site) {
  Fibre& fibre = Fibre::current();
  Scheduler& scheduler = Scheduler::instance();
  std::lock_guard lock(scheduler.mutex());
  fibre.wait.site = site;
  Channel* channel = fibre.design->channel(number);
  if (!channel)
    scheduler.finish(fibre, "kernel '" + fibre.name() + "' indexes an array of channels out of bounds" +
                                fibre.design->placeOf(site));
  return (channel->*Move)(fibre, packet, MayBlock);
}

uint64_t computeId(uint32_t dimension) { return dimension < 3 ? Fibre::current().computeId[dimension] : 0; }
void setSite(uint32_t site) { Fibre::current().wait.site = site; }

void spin(uint32_t site) {
  Fibre& fibre = Fibre::current();
  std::lock_guard lock(Scheduler::instance().mutex());
  fibre.wait = {.kind = Wait::Kind::Memory, .site = site};
  Scheduler::instance().poll(fibre);
}

/// Calls `attempt` until it succeeds, or only once unless it `mayBlock` and the pipe is a blocking one.
template <class Attempt>
bool usePipe(const Pipe* pipe, Pipe::End end, bool mayBlock, Attempt attempt) {
  static const auto* unnamed = new std::string("a pipe");
  Fibre& fibre = Fibre::current();
  Scheduler& scheduler = Scheduler::instance();
  std::lock_guard lock(scheduler.mutex());
  while (!attempt()) {
    auto blocking = std::ranges::find(fibre.blockingPipes, pipe, &std::pair<const void*, std::string>::first);
    bool isBlocking = blocking != fibre.blockingPipes.end();
    fibre.wait.kind = end == Pipe::End::Read ? Wait::Kind::Read : Wait::Kind::Write;
    fibre.wait.name = isBlocking ? &blocking->second : unnamed;
    if (!isBlocking || !mayBlock) return scheduler.poll(fibre), false;
    scheduler.block(fibre, scheduler.pipeWaiters());
  }
  scheduler.wakePipeWaiters();
  return true;
}

int transferNext(Pipe* pipe, Pipe::End end, void* packet, uint32_t bytes) {
  return usePipe(pipe, end, true, [&] { return pipe->transferNext(end, packet, bytes); }) ? 0 : -1;
}

Pipe::Reservation reserve(Pipe* pipe, Pipe::End end, uint32_t count) {
  Pipe::Reservation reservation{};
  usePipe(pipe, end, false, [&] { return (reservation = pipe->reserve(end, count)) != Pipe::noReservation; });
  return reservation;
}

void commit(Pipe* pipe, Pipe::End end, Pipe::Reservation reservation) {
  usePipe(pipe, end, false, [&] { return pipe->commit(end, reservation), true; });
}

uint32_t packetCount(Pipe* pipe) {
  // A kernel that asks may be waiting for the answer to change.
  usePipe(pipe, Pipe::End::Read, false, [] { return false; });
  return pipe->packetCount();
}

} // namespace

void* resolveImport(const std::string& name) {
  if (name == "channel_read") return host::asImport(&useChannel<&Channel::read, true>);
  if (name == "channel_write") return host::asImport(&useChannel<&Channel::write, true>);
  if (name == "channel_try_read") return host::asImport(&useChannel<&Channel::read, false>);
  if (name == "channel_try_write") return host::asImport(&useChannel<&Channel::write, false>);
  if (name == "compute_id") return host::asImport(&computeId);
  if (name == "set_site") return host::asImport(&setSite);
  if (name == "spin") return host::asImport(&spin);
  if (name == "pipe_transfer_next") return host::asImport(&transferNext);
  if (name == "pipe_reserve") return host::asImport(&reserve);
  if (name == "pipe_commit") return host::asImport(&commit);
  if (name == "pipe_packet_count") return host::asImport(&packetCount);
  return host::resolveImport(name);
}

} // namespace weft::fpga
