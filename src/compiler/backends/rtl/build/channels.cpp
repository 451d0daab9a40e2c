#include "compiler/backends/rtl/build/channels.h"

#include "compiler/common/fpga_dialect.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// The calls of a stage happen together, so a read may take its packet late and a write may come late. Each
/// needs a place more than the program's own order would.
constexpr uint32_t spareDepth = 2;
constexpr uint32_t mostSlack = 1024;

struct End {
  const KernelHardware* kernel = nullptr;
  const Pipeline* pipeline = nullptr;
  NodeId node = 0;

  int stage() const { return pipeline->graph.nodes[node].stage; }
  std::string describe() const {
    const Place& place = pipeline->graph.originOf(node).place;
    return formatv("'{0}' at {1}:{2}", kernel->name, place.file, place.line);
  }
};

struct Ends {
  End reader, writer;
};

/// Where the ways between two loops differ in length, the shorter one holds what is still on the longer.
std::vector<uint32_t> findSlack(ArrayRef<Ends> channels) {
  constexpr int fifoCycles = 2;
  DenseMap<const Pipeline*, int> starts;
  auto slackOf = [&](const Ends& ends) {
    return starts.lookup(ends.reader.pipeline) + ends.reader.stage() - starts.lookup(ends.writer.pipeline) -
           ends.writer.stage() - fifoCycles;
  };
  auto joinsLoops = [](const Ends& ends) {
    return ends.reader.kernel && ends.writer.kernel && ends.reader.pipeline->isLoop &&
           ends.writer.pipeline->isLoop;
  };
  std::vector<uint32_t> slack(channels.size());
  for (size_t round = 0;; ++round) {
    bool hasMoved = false;
    for (const Ends& ends : make_filter_range(channels, joinsLoops)) {
      int lack = -slackOf(ends);
      if (lack > 0) starts[ends.reader.pipeline] += lack;
      hasMoved |= lack > 0;
    }
    if (!hasMoved) break;
    // Kernels in a ring wait for each other, whatever the depths.
    if (round > starts.size()) return slack;
  }
  DenseMap<const Pipeline*, unsigned> outputs;
  for (const Ends& ends : make_filter_range(channels, joinsLoops)) ++outputs[ends.writer.pipeline];
  for (auto [ends, own] : zip(channels, slack))
    if (joinsLoops(ends) && (outputs[ends.writer.pipeline] > 1 || starts.contains(ends.writer.pipeline)))
      own = std::min<uint32_t>(slackOf(ends) / ends.writer.pipeline->schedule.interval, mostSlack);
  return slack;
}

} // namespace

ChannelNumbers listChannels(const Module& module, std::vector<image::Channel>& channels) {
  ChannelNumbers numbers;
  for (const GlobalVariable& variable : module.globals()) {
    if (std::optional<fpga::ChannelDeclaration> declaration = fpga::channelOf(variable)) {
      numbers[&variable] = channels.size();
      for (std::string& name : declaration->elementNames())
        channels.push_back({std::move(name), declaration->packetBytes, declaration->depth, declaration->io});
    }
  }
  return numbers;
}

Error connectChannels(System& system) {
  std::vector<Ends> channels(system.channels.size());
  for (const KernelHardware& kernel : system.kernels) {
    for (const Pipeline& pipeline : kernel.pipelines) {
      for (auto [id, node] : enumerate(pipeline.graph.nodes)) {
        if (!usesLink(node.op) || !pipeline.links[node.index].isChannel()) continue;
        auto [kind, number] = pipeline.links[node.index];
        const image::Channel& channel = system.channels[number];
        End own{&kernel, &pipeline, static_cast<NodeId>(id)};
        End& end = kind == Link::Read ? channels[number].reader : channels[number].writer;
        if (end.kernel && end.kernel != &kernel)
          return createStringError(formatv("channel '{0}' may be {1} by both {2} and {3}, but hardware has "
                                           "only one kernel at each end",
                                           channel.name, kind == Link::Read ? "read" : "written",
                                           end.describe(), own.describe())
                                       .str());
        if (!end.kernel || pipeline.isLoop) end = own;
        if (!channel.io.empty() && channels[number].reader.kernel && channels[number].writer.kernel)
          return createStringError(
              formatv(
                  "the io channel '{0}' is written by {1} and read by {2}, but a stream has one direction",
                  channel.name, channels[number].writer.describe(), channels[number].reader.describe())
                  .str());
      }
    }
  }
  for (auto [channel, slack] : zip(system.channels, findSlack(channels)))
    channel.depth =
        PowerOf2Ceil(uint64_t{std::clamp(std::max(channel.depth, slack), 1U, 1U << 30)} + spareDepth);
  return Error::success();
}

} // namespace weft::compiler::rtl
