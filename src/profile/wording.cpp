#include "profile/wording.h"

#include <llvm/Support/Path.h>

#include <cmath>

using namespace llvm;

namespace weft::profile {
namespace {

std::string threeDigits(double number) {
  return formatv(number < 9.995 ? "{0:f2}" : number < 99.95 ? "{0:f1}" : "{0:f0}", number);
}

} // namespace

std::string duration(double seconds) {
  if (seconds >= 1) return threeDigits(seconds) + " s";
  return seconds >= 1e-3 ? threeDigits(1e3 * seconds) + " ms" : threeDigits(1e6 * seconds) + " us";
}

std::string withPrefix(double number, StringRef unit) {
  StringRef prefixes = "kMGTP";
  size_t steps = 0;
  for (; number >= 999.5 && steps < prefixes.size(); ++steps) number /= 1000;
  std::string digits = number == std::round(number) ? formatv("{0:f0}", number).str() : threeDigits(number);
  return digits + ' ' + (steps == 0 ? "" : prefixes.substr(steps - 1, 1).str()) + unit.str();
}

std::string percent(double share) { return formatv("{0:f0}%", 100 * share); }

std::string counted(uint64_t count, StringRef noun) {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string shortened(StringRef text, size_t most) {
  std::string whole = compiler::asUtf8(text.size() > most ? (text.take_front(most - 3) + "...").str() : text);
  std::string result;
  for (size_t index = 0; index < whole.size(); ++index) {
    auto byte = static_cast<uint8_t>(whole[index]);
    bool isLateControl = byte == 0xc2 && static_cast<uint8_t>(whole[index + 1]) < 0xa0;
    result += byte == '\t' ? ' ' : byte < ' ' || byte == 0x7f || isLateControl ? '?' : whole[index];
    index += isLateControl;
  }
  return result;
}

std::string sizeOf(const abi::Extent& size, uint32_t dimensions) {
  return formatv("{0:$[x]}", make_range(size.begin(), size.begin() + dimensions));
}

double occupancyOf(const Total& launches) {
  return static_cast<double>(launches.residentThreads) / std::max(launches.mostResidentThreads, 1U);
}

std::string describeGpuCode(const Total& launches) {
  return formatv("occupancy {0}, {1} registers, {2} B of spills and arrays, {3} B of local memory",
                 percent(occupancyOf(launches)), launches.registers, launches.privateBytes,
                 launches.localBytes);
}

std::string describeSchedule(const Kernel& kernel) {
  const Total& launches = kernel.launches;
  if (launches.isOnGpu) return "GPU: " + describeGpuCode(launches);
  unsigned width = launches.vectorWidth;
  unsigned dimension = launches.vectorDimension;
  if (kernel.report) {
    width = 1;
    for (const compiler::RegionReport& region : kernel.report->regions) {
      width = std::max({width, region.width, region.maskedWidth});
      dimension = region.dimension;
    }
  }
  return (width == 1 ? "scalar" : formatv("{0} lanes along {1}", width, dimension).str()) + "; " +
         describe(launches.variant);
}

std::string describe(const Roofline& roofline) {
  return formatv("{0} and {1}, which is {2} of this machine's {3}",
                 withPrefix(roofline.operationsPerSecond, "op/s"), withPrefix(roofline.bytesPerSecond, "B/s"),
                 percent(roofline.share()),
                 roofline.isBoundByMemory() ? withPrefix(roofline.peakBytes, "B/s") + " for data of that size"
                                            : withPrefix(roofline.peakOperations, "op/s"));
}

std::string describe(const Line& line) {
  std::vector<std::string> facts;
  if (line.trips) facts.push_back(threeDigits(*line.trips) + " trips");
  if (line.liveLanes && *line.liveLanes < 0.995) facts.push_back(percent(*line.liveLanes) + " of lanes live");
  if (line.guessesHeld) facts.push_back("guesses held in " + percent(*line.guessesHeld));
  if (line.denormals) facts.push_back("denormals in " + percent(*line.denormals));
  for (auto [seconds, name] : {std::pair{line.gatherSeconds, " in gathers"},
                               {line.atomicSeconds, " in atomics"},
                               {line.denormalSeconds, " in denormals"}})
    if (seconds != 0) facts.push_back(duration(seconds) + name);
  return join(facts, ", ");
}

std::string whereIs(const Problem& problem) {
  if (!problem.kernel) return {};
  std::string text = "kernel '" + problem.kernel->launches.name + "'";
  if (problem.place.line)
    text += formatv(", {0}:{1}", sys::path::filename(problem.place.file), problem.place.line);
  return text;
}

std::string describeRun(const Profile& profile) {
  std::string text =
      formatv("The command ran for {0}, with {1} in OpenCL's builds and commands.",
              duration(1e-9 * static_cast<double>(profile.run.nanoseconds)), duration(profile.seconds()));
  if (profile.ownBuilds.count > profile.ownBuilds.cached)
    text += formatv(" It also waited {0} for counted code.", duration(profile.ownBuilds.seconds));
  return profile.run.failure.empty() ? text : text + " It " + profile.run.failure + '.';
}

std::vector<Row> rowsOf(const Profile& profile) {
  std::vector<Row> rows;
  for (auto [name, total] : {std::pair{"(builds)", profile.builds},
                             {"(variants)", profile.awaitedVariants},
                             {"(variants, in the background)", profile.backgroundVariants}})
    if (total.count != 0)
      rows.push_back({name, total.count, total.seconds, {}, formatv("{0} from the cache", total.cached)});
  for (const Kernel& kernel : profile.kernels) {
    const Total& launches = kernel.launches;
    bool varies =
        launches.of(Commands::Size) !=
        launches.of(Commands::Count) *
            static_cast<double>(launches.globalSize[0] * launches.globalSize[1] * launches.globalSize[2]);
    rows.push_back({launches.name, launches[Commands::Count], launches.seconds(),
                    sizeOf(launches.globalSize, launches.dimensions) + (varies ? " etc." : "") + " / " +
                        sizeOf(launches.localSize, launches.dimensions),
                    describeSchedule(kernel), &kernel});
  }
  for (const Total& commands : profile.otherCommands) {
    bool isCopy = commands.type == Commands::Type::Copy;
    rows.push_back(
        {'(' + commands.name + ')', commands[Commands::Count], commands.seconds(),
         isCopy ? withPrefix(commands.of(Commands::Size), "B") : "",
         isCopy ? (commands.isOnGpu ? "GPU: " : "") +
                      withPrefix(commands.of(Commands::Size) / std::max(commands.seconds(), 1e-9), "B/s")
                : ""});
  }
  std::ranges::sort(rows, std::greater(), &Row::seconds);
  return rows;
}

} // namespace weft::profile
