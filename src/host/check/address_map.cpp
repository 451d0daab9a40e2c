#include "host/check/address_map.h"

#include "base/os/files.h"

#include <cstring>
#include <mutex>
#include <sstream>

namespace weft::host {
namespace {

constexpr abi::Bounds nothing{0, 0, 0, abi::unnamedObject};
constexpr abi::Bounds everything{0, INT64_MAX, INT64_MAX, abi::unnamedObject};

bool contains(const abi::Bounds& bounds, uint64_t address) {
  return address - bounds.start < bounds.readableBytes;
}

} // namespace

AddressMap::AddressMap(const Kernel* kernel) : context_(kernel ? &kernel->context() : nullptr) {
  for (uint32_t i = 0; kernel && i < kernel->arguments().size(); ++i) {
    const Kernel::Argument& argument = kernel->arguments()[i];
    const image::KernelArgument& declared = kernel->info().arguments[i];
    abi::Bounds bounds{0, argument.localBytes, argument.localBytes, i};
    bool isConstant = declared.kind == image::ArgumentKind::Constant;
    if (isConstant || declared.kind == image::ArgumentKind::Global) {
      if (const Buffer* buffer = argument.buffer) {
        bounds = {reinterpret_cast<uintptr_t>(buffer->data()), buffer->size(),
                  buffer->flags() & CL_MEM_READ_ONLY ? 0 : buffer->size(), i};
        allocations_.push_back(bounds);
      } else {
        std::memcpy(&bounds.start, &kernel->values()[declared.offset], sizeof bounds.start);
        bounds = boundsOfArgument(bounds.start);
      }
    }
    if (isConstant) bounds.writableBytes = 0;
    arguments_.push_back(bounds);
  }
  // Of buffers that overlap, the largest is found.
  std::ranges::sort(allocations_, std::greater(), &abi::Bounds::readableBytes);
}

/// A pointer to where one block ends and another starts may be meant for either.
abi::Bounds AddressMap::boundsOfArgument(uint64_t address) {
  abi::Bounds bounds = find(address, 0);
  const abi::Bounds& earlier = find(address, abi::MayBeEnd);
  if (earlier.start + earlier.readableBytes != bounds.start) return bounds;
  return {earlier.start, earlier.readableBytes + bounds.readableBytes,
          bounds.writableBytes ? earlier.readableBytes + bounds.writableBytes : earlier.writableBytes,
          bounds.object};
}

const abi::Bounds& AddressMap::find(uint64_t address, uint32_t hints) {
  if (address == 0) return nothing;
  std::array bytes{address, address - 1};
  if (hints & abi::MayBeEnd) std::ranges::reverse(bytes);
  std::lock_guard lock(mutex_);
  if (!(hints & abi::IsInThread))
    for (uint64_t inside : bytes)
      if (const abi::Bounds* found = findAllocation(inside)) return *found;
  if (!findMapping(bytes[0])) readMappings();
  for (uint64_t inside : bytes)
    if (const abi::Bounds* found = findMapping(inside)) return *found;
  return mappings_.empty() ? everything : nothing;
}

const abi::Bounds* AddressMap::findAllocation(uint64_t address) {
  for (const abi::Bounds& bounds : allocations_)
    if (contains(bounds, address)) return &bounds;
  if (auto known = blocks_.lower_bound(address); known != blocks_.end() && contains(known->second, address))
    return &known->second;
  std::optional<SharedMemory::Allocation> block =
      context_ ? context_->sharedMemory().blockAt(address) : std::nullopt;
  if (!block) return nullptr;
  return &blocks_.try_emplace(block->start, block->start, block->size, block->size, abi::unnamedObject)
              .first->second;
}

const abi::Bounds* AddressMap::findMapping(uint64_t address) const {
  auto found = mappings_.lower_bound(address);
  return found != mappings_.end() && contains(found->second, address) ? &found->second : nullptr;
}

/// Neighbours with the same rights are joined, since one allocation may span several.
void AddressMap::readMappings() {
  std::istringstream lines(readFile("/proc/self/maps").value_or(""));
  std::vector<abi::Bounds> found;
  for (std::string line; std::getline(lines, line);) {
    char* rest = nullptr;
    uint64_t start = std::strtoull(line.c_str(), &rest, 16);
    uint64_t size = std::strtoull(rest + 1, &rest, 16) - start;
    if (rest[1] != 'r') continue;
    bool isWritable = rest[2] == 'w';
    if (found.empty() || found.back().start + found.back().readableBytes != start ||
        (found.back().writableBytes != 0) != isWritable)
      found.push_back({start, 0, 0, abi::unnamedObject});
    found.back().readableBytes += size;
    found.back().writableBytes += isWritable ? size : 0;
  }
  // Other threads may be reading the old entries, which therefore stay as they are.
  for (const abi::Bounds& bounds : found) {
    const abi::Bounds* old = findMapping(bounds.start);
    uint64_t known = old ? old->start + old->readableBytes - bounds.start : 0;
    if (known >= bounds.readableBytes) continue;
    uint64_t size = bounds.readableBytes - known;
    mappings_.try_emplace(bounds.start + known, bounds.start + known, size, bounds.writableBytes ? size : 0,
                          abi::unnamedObject);
  }
}

} // namespace weft::host
