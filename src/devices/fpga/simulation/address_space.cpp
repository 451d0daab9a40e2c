#include "devices/fpga/simulation/address_space.h"

#include "abi/hardware.h"
#include "base/arithmetic.h"

namespace weft::fpga {
namespace {

/// Nothing lies this near to a buffer, so that an overrun is seen. It also starts each in another bank.
constexpr uint64_t gap = (1 << 20) + (8 << 10);
constexpr uint64_t pageBytes = 4096;

} // namespace

std::optional<uint32_t> AddressSpace::open(uint32_t kernel, const Buffer& buffer) {
  const Buffer& root = buffer.root();
  uint64_t address = gap;
  if (auto known = std::ranges::find_if(roots_, [&](const auto& entry) { return entry.second == &root; });
      known != roots_.end()) {
    address = known->first;
  } else {
    for (auto [start, other] : roots_)
      if (address + root.size() + gap > start) address = roundUp(start + other->size() + gap, pageBytes);
    if (address + root.size() + gap > uint64_t{1} << abi::hardware::addressBits) return std::nullopt;
    roots_[address] = &root;
  }
  address += buffer.offsetInRoot();
  windows_.push_back({kernel, address, address + buffer.size(), buffer.data(), &root});
  return address;
}

void AddressSpace::closeAll(uint32_t kernel) {
  std::erase_if(windows_, [&](const Window& window) { return window.kernel == kernel; });
  std::erase_if(roots_, [&](const auto& entry) {
    return std::ranges::count(windows_, entry.second, &Window::root) == 0;
  });
}

} // namespace weft::fpga
