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

struct Stalls {
  std::string kernel, kind, name;
  uint64_t line = 0, cycles = 0;
};

bool fromJSON(const json::Value& value, Stalls& stalls, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("kernel", stalls.kernel) && fields.map("kind", stalls.kind) &&
         fields.map("name", stalls.name) && fields.map("line", stalls.line) &&
         fields.map("cycles", stalls.cycles);
}

/// A unit waits for its requests and its replies, which add up. Of copies and arrays, the worst is shown.
Error addStalls(MutableArrayRef<KernelReport> kernels, ArrayRef<Stalls> all, uint64_t cycles) {
  std::map<std::tuple<StringRef, uint64_t, StringRef, StringRef>, uint64_t> sums, worst;
  for (const Stalls& stalls : all) {
    uint64_t sum = sums[{stalls.kernel, stalls.line, stalls.kind, stalls.name}] += stalls.cycles;
    uint64_t& most = worst[{StringRef(stalls.kernel).split('[').first, stalls.line, stalls.kind,
                            StringRef(stalls.name).split('[').first}];
    most = std::max(most, sum);
  }
  for (auto [site, stalled] : worst) {
    auto [name, line, kind, object] = site;
    KernelReport* kernel = find_if(kernels, [&](const KernelReport& own) { return own.name == name; });
    if (kernel == kernels.end())
      return createStringError("the run is of another design: it has a kernel '" + name + "'");
    if (stalled)
      kernel->notes.push_back({{kernel->place.file, static_cast<uint32_t>(line)},
                               "run",
                               formatv("the {0}{1} stalled in {2} of the design's {3} cycles", kind,
                                       object.empty() ? "" : " of '" + object.str() + "'", stalled, cycles)});
  }
  return Error::success();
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
  if (const json::Object* run = value->getAsObject(); run && run->get("stalls")) {
    std::vector<Stalls> stalls;
    uint64_t cycles = 0;
    json::ObjectMapper fields(*value, root);
    return fields.map("stalls", stalls) && fields.map("cycles", cycles) ? addStalls(kernels, stalls, cycles)
                                                                        : fail(root.getError());
  }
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
