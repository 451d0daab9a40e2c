#include "devices/fpga/simulation/waits.h"

#include "base/arithmetic.h"

#include <bit>

namespace weft::fpga {

Waits::Waits(const Chip& chip, const image::Model& model)
    : model_(model), pin_(chip.pin("waits", divideUp(model.sites.size(), 8))),
      cycles_(8 * pin_.bytes().size()), marked_(cycles_) {}

void Waits::observe() {
  for (size_t index = 0; std::byte byte : pin_.bytes()) {
    for (auto bits = std::to_integer<unsigned>(byte); bits != 0; bits &= bits - 1)
      ++cycles_[index + std::countr_zero(bits)];
    index += 8;
  }
}

/// The last is the one that holds up the others.
const image::ModelSite* Waits::findSite(uint32_t kernel, bool polls) const {
  const image::ModelSite* found = nullptr;
  for (size_t index = 0; const image::ModelSite& site : model_.sites) {
    if (site.kernel == kernel && site.isChannel() && site.polls == polls &&
        (polls ? cycles_[index] != marked_[index] : pin_.bit(index)))
      found = &site;
    ++index;
  }
  return found;
}

std::string Waits::describe(uint32_t kernel) const {
  const image::ModelSite* site = findSite(kernel, !isBlocked(kernel));
  if (!site) return {};
  const image::ModelKernel& own = model_.kernels[kernel];
  return std::string("\n  ") + (own.block ? "kernel '" : "autorun kernel '") + own.name +
         (site->polls ? "' keeps trying to " : "' waits to ") +
         (site->kind == image::ModelSite::Kind::Read ? "read" : "write") + " channel '" + site->name +
         "' at " + site->file + ":" + std::to_string(site->line);
}

std::string Waits::statistics(uint64_t allCycles) const {
  constexpr std::array kinds{"read", "write", "load", "store", "atomic"};
  std::string text = R"({"cycles": )" + std::to_string(allCycles) + R"(, "stalls": [)";
  for (size_t index = 0; const image::ModelSite& site : model_.sites) {
    text += std::string(index ? ",\n  " : "\n  ") + R"({"kernel": ")" + model_.kernels.at(site.kernel).name +
            R"(", "kind": ")" + kinds.at(static_cast<size_t>(site.kind)) + R"(", "name": ")" + site.name +
            R"(", "line": )" + std::to_string(site.line) + R"(, "cycles": )" +
            std::to_string(cycles_[index]) + '}';
    ++index;
  }
  return text + "\n]}\n";
}

} // namespace weft::fpga
