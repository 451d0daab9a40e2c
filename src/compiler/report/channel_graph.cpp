#include "compiler/report/channel_graph.h"

#include <llvm/ADT/SetOperations.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The elements of an array that each node uses.
using Users = std::map<size_t, std::set<uint64_t>>;

size_t countUnused(const std::set<uint64_t>& elements, const Users& others) {
  return count_if(elements, [&](uint64_t element) {
    return none_of(others, [&](const auto& other) { return other.second.contains(element); });
  });
}

} // namespace

ChannelGraph::ChannelGraph(ArrayRef<KernelReport> kernels) {
  std::map<ChannelDesign, size_t> numbers;
  std::map<const KernelReport*, size_t> nodeOf;
  for (const KernelReport& kernel : kernels) {
    if (!kernel.hardware) continue;
    nodeOf[&kernel] = nodes.size();
    nodes.push_back({"kernel", kernel.name, &*kernel.hardware});
    for (const ChannelEnd& end : kernel.hardware->ends) {
      auto [number, isNew] = numbers.try_emplace(end.channel, channels.size());
      if (isNew) channels.emplace_back().channel = &end.channel;
      Channel& channel = channels[number->second];
      (end.isWrite ? channel.writers : channel.readers).push_back({&kernel, &end});
    }
  }
  auto gather = [&](ArrayRef<End> ends) {
    Users users;
    for (auto [kernel, end] : ends) users[nodeOf[kernel]].insert(end->elements.begin(), end->elements.end());
    return users;
  };
  for (const Channel& channel : channels) {
    auto addFarEnd = [&] {
      const std::string& io = channel.channel->io;
      nodes.push_back({io.empty() ? "open" : "io", io});
      return nodes.size() - 1;
    };
    Users writers = gather(channel.writers);
    Users readers = gather(channel.readers);
    for (const auto& [writer, written] : writers) {
      for (const auto& [reader, read] : readers)
        if (size_t count = set_intersection(written, read).size())
          links.push_back({writer, reader, channel.channel, count});
      if (size_t count = countUnused(written, readers))
        links.push_back({writer, addFarEnd(), channel.channel, count});
    }
    for (const auto& [reader, read] : readers)
      if (size_t count = countUnused(read, writers))
        links.push_back({addFarEnd(), reader, channel.channel, count});
  }
}

} // namespace weft::compiler
