#include "compiler/report/channel_run.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace weft::compiler {
namespace {

struct Counts {
  std::string name;
  uint64_t capacity = 0, packets = 0, peak = 0, readStalls = 0, writeStalls = 0;
};

bool fromJSON(const json::Value& value, Counts& counts, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", counts.name) && fields.map("capacity", counts.capacity) &&
         fields.map("packets", counts.packets) && fields.map("peak", counts.peak) &&
         fields.map("readStalls", counts.readStalls) && fields.map("writeStalls", counts.writeStalls);
}

/// `channels` are the elements of the end's array, in row-major order.
std::string describe(const ChannelEnd& end, ArrayRef<Counts> channels) {
  Counts all;
  for (auto [index, one] : enumerate(channels)) {
    if (!end.elements.empty() && !end.elements.contains(index)) continue;
    all.capacity = one.capacity;
    all.peak = std::max(all.peak, one.peak);
    all.packets += one.packets;
    all.readStalls += one.readStalls;
    all.writeStalls += one.writeStalls;
  }
  return formatv("'{0}' carried {1} packets and held at most {2} of {3}; it was {4} at {5} {6}",
                 end.channel.name, all.packets, all.peak, all.capacity, end.isWrite ? "full" : "empty",
                 end.isWrite ? all.writeStalls : all.readStalls, end.isWrite ? "writes" : "reads");
}

} // namespace

Error addChannelRun(MutableArrayRef<KernelReport> kernels, StringRef statistics) {
  auto fail = [](Error error) {
    return createStringError("the run is not a file of WEFT_CHANNEL_STATS: " + toString(std::move(error)));
  };
  Expected<json::Value> value = json::parse(statistics);
  if (!value) return fail(value.takeError());
  json::Path::Root root("run");
  std::vector<Counts> list;
  if (json::ObjectMapper fields(*value, root); !fields || !fields.map("channels", list))
    return fail(root.getError());
  StringMap<std::vector<Counts>> arrays;
  for (const Counts& counts : list) arrays[StringRef(counts.name).split('[').first].push_back(counts);
  for (KernelReport& kernel : kernels) {
    if (!kernel.hardware) continue;
    for (const ChannelEnd& end : kernel.hardware->ends) {
      if (end.channel.isPipe) continue;
      if (!arrays.contains(end.channel.name))
        return createStringError("the run is of another design: it has no channel '" + end.channel.name +
                                 "'");
      kernel.notes.push_back({end.place, "run", describe(end, arrays[end.channel.name])});
    }
  }
  return Error::success();
}

} // namespace weft::compiler
