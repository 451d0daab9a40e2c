#include "hip/machine.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace weft::test::hip {
namespace {

/// Makes a card's address fault on the host.
constexpr uint64_t deviceTag = uint64_t{1} << 54;
constexpr std::align_val_t pageAlignment{4096};

} // namespace

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

Machine& Machine::get() {
  static auto* machine = new Machine;
  return *machine;
}

Stream& Machine::stream(Stream* handle) { return handle ? *find(handle) : nullStreams_[Object::currentCard]; }

void Machine::submit(Stream* handle, Work work) {
  Stream& target = stream(handle);
  if (target.captured)
    target.captured->push_back(std::move(work));
  else
    target.pending.push_back(std::move(work));
}

void Machine::advance(Stream& stream) const {
  while (!stream.pending.empty() && !(holdsLaunches && stream.pending.front().isLaunch) &&
         stream.pending.front().mayRun()) {
    Work work = std::move(stream.pending.front());
    stream.pending.pop_front();
    work.run();
  }
}

void Machine::drain(Stream& stream) {
  require(!stream.captured, "a stream that is being captured cannot be awaited");
  for (advance(stream); !stream.pending.empty(); advance(stream)) released.wait(mutex);
}

uint64_t Machine::allocate(size_t size, Memory kind) {
  void* bytes = std::memset(operator new(size, pageAlignment), 0xcd, size);
  uint64_t address = std::bit_cast<uint64_t>(bytes) | (kind == Memory::Device ? deviceTag : 0);
  blocks[address] = {size, kind, Object::currentCard};
  return address;
}

void Machine::release(uint64_t address, std::initializer_list<Memory> kinds) {
  auto block = blocks.find(address);
  require(block != blocks.end() && std::ranges::count(kinds, block->second.kind) != 0,
          "no such block starts there");
  if (block->second.kind != Memory::Registered) operator delete(view(address, 0), pageAlignment);
  blocks.erase(block);
}

const Block* Machine::blockAround(uint64_t address, size_t size) const {
  if (auto after = blocks.upper_bound(address); after != blocks.begin()) {
    const auto& [start, block] = *std::prev(after);
    if (address < start + block.size) {
      require(address + size <= start + block.size, "the range passes the end of its block");
      return &block;
    }
  }
  require(!(address & deviceTag), "the card's memory is not allocated");
  return nullptr;
}

std::byte* Machine::view(uint64_t address, size_t size) const {
  blockAround(address, size);
  return std::bit_cast<std::byte*>(address & ~deviceTag);
}

void onLaunch(std::function<uint64_t(const Launch&)> action) {
  std::lock_guard lock(Machine::get().mutex);
  Machine::get().action = std::move(action);
}

std::byte* reach(const Launch& launch, uint64_t address, size_t size) {
  const Block* block = Machine::get().blockAround(address, size);
  require(block && (block->kind != Memory::Device || block->card == launch.card),
          "a kernel is given memory that its card cannot reach");
  return Machine::get().view(address, size);
}

void holdLaunches(bool holds) {
  std::lock_guard lock(Machine::get().mutex);
  Machine::get().holdsLaunches = holds;
  Machine::get().released.notify_all();
}

void failNext(const std::string& function, int error) {
  std::lock_guard lock(Machine::get().mutex);
  Machine::get().failures[function] = error;
}

size_t count(const std::string& function) {
  std::lock_guard lock(Machine::get().mutex);
  return Machine::get().counts[function];
}

bool isAllocated(uint64_t address) {
  std::lock_guard lock(Machine::get().mutex);
  return Machine::get().blocks.contains(address);
}

std::vector<std::string> restart() {
  Machine& machine = Machine::get();
  std::lock_guard lock(machine.mutex);
  for (const auto& [function, error] : machine.failures)
    machine.mistakes.push_back(function + " was not called");
  machine.counts.clear();
  machine.failures.clear();
  machine.action = nullptr;
  return std::exchange(machine.mistakes, {});
}

} // namespace weft::test::hip
