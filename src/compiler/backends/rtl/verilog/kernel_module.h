// The module of one kernel: its pipelines, their slots and memories, and their units.
#pragma once

#include "compiler/backends/rtl/build/hardware.h"
#include "image/model.h"

#include <set>

namespace weft::compiler::rtl {

/// What a kernel's pipelines ask of the module around them.
struct Connections {
  /// One of several that drive the same signals, though never in one cycle.
  struct Driver {
    std::string fires;
    /// It holds when this driver fires, and not when another does.
    std::string wants;
    std::vector<std::string> values;
  };
  struct Channel {
    std::string name;
    std::vector<Driver> drivers;
  };
  struct Unit {
    std::string name;
    const Port* port;
    /// The pipeline's `start`.
    std::string restart;
    bool hasReplies = false;
    /// The waits for its replies, or for its drain.
    std::vector<std::string> hurries{};
  };

  /// By the channel's number, and whether it is written; in the order of the ports.
  llvm::MapVector<std::pair<uint32_t, unsigned>, Channel> channels;
  std::vector<Unit> units;
  std::map<uint32_t, std::vector<Driver>> bankWrites;
  std::set<uint32_t> banks;
  std::set<uint32_t> operators;
  /// By the pipeline that they start.
  std::map<uint32_t, std::vector<std::string>> exits;
  /// Each place that may wait, and its signal. The kernel's number is left to the system.
  std::vector<image::ModelSite> sites;
  std::vector<std::string> waits;
  /// The slots that anything reads.
  std::set<uint32_t> slots;
  std::vector<std::pair<uint32_t, Driver>> slotWrites;
};

std::string slotName(const KernelHardware& kernel, uint32_t slot);
std::string bankName(const KernelHardware& kernel, uint32_t bank);

void printPipeline(llvm::raw_ostream& out, const System& system, const KernelHardware& kernel, size_t index,
                   Connections& connections);

/// All that follows the module's name. Copies whose ids only choose channels give the same text. The ports
/// are, in order: `clk`, `rst`, `start`, `finish` and `waits`; control slots; channels; `read_word`; units.
std::string printKernel(const System& system, const KernelHardware& kernel, Connections& connections);

} // namespace weft::compiler::rtl
