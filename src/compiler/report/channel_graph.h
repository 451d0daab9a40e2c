// Which kernels are joined by which channels. A kernel's copies are one node, and an array's channels one
// link.
#pragma once

#include "compiler/report/report.h"

#include <llvm/Support/raw_ostream.h>

namespace weft::compiler {

struct ChannelGraph {
  struct Node {
    /// `kernel`, `io` for the file of an io channel, or `open` for an end that no kernel uses.
    std::string kind;
    std::string name;
    const HardwareReport* kernel = nullptr;
  };

  struct Link {
    size_t from;
    size_t to;
    const ChannelDesign* channel;
    /// How many channels of the array it stands for.
    uint64_t count;
  };

  struct End {
    const KernelReport* kernel;
    const ChannelEnd* end;
  };

  struct Channel {
    const ChannelDesign* channel = nullptr;
    std::vector<End> writers;
    std::vector<End> readers;
  };

  /// Refers to `kernels`, and takes only those with a report of hardware.
  explicit ChannelGraph(llvm::ArrayRef<KernelReport> kernels);

  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<Channel> channels;
};

/// Inline SVG, which page.css styles.
void drawGraph(llvm::raw_ostream& out, const ChannelGraph& graph);

} // namespace weft::compiler
