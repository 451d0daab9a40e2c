#include "profile/problems.h"

#include "profile/wording.h"

#include <cmath>

using namespace llvm;

namespace weft::profile {
namespace {

/// In less than this a launch gains nothing from more threads, and its overhead shows.
constexpr double smallLaunchSeconds = 20e-6;
constexpr double fewestSmallLaunches = 100;
/// In a shorter launch, threads are idle since they are slow to wake.
constexpr double unevenLaunchSeconds = 500e-6;
constexpr double leastBusyShare = 0.7;
constexpr double leastOccupancy = 0.25;
/// With this many work-items for each thread, a smaller local size would give all of them a group.
constexpr double itemsForAGroup = 16;

const char* const joinLaunches =
    "Do more in each launch: join neighbouring kernels, or move the host's loop into the "
    "kernel. A command buffer replays a run of launches for less.";

std::optional<Problem> findSmallLaunches(const Total& launches) {
  double each = 1e-9 * launches.each(Commands::Nanoseconds);
  if (each >= smallLaunchSeconds || launches.of(Commands::Count) < fewestSmallLaunches) return std::nullopt;
  double unshared = launches.seconds() - launches.seconds(Commands::Busy) / std::max(launches.threads, 1U);
  return Problem{smallLaunches, launches.seconds(Commands::Gaps) + unshared,
                 formatv("{0} launches take {1} each, and the host {2} before its next command",
                         launches[Commands::Count], duration(each),
                         duration(1e-9 * launches.each(Commands::Gaps))),
                 joinLaunches};
}

Problem tooFewGroups(const Total& launches, double seconds, double units, StringRef unitName) {
  std::string text =
      formatv("a launch has {0} for {1:f0} {2}",
              counted(std::llround(launches.each(Commands::Groups)), "work-group"), units, unitName);
  if (launches.each(Commands::Size) >= itemsForAGroup * units * (launches.isOnGpu ? 2 : 1))
    return {"poor local size", seconds, text,
            "If the kernel allows other sizes, use smaller groups and more of them."};
  return {"too few work-items", seconds, text, "Divide the work among more work-items."};
}

std::optional<Problem> findIdleThreads(const Total& launches) {
  double each = 1e-9 * launches.each(Commands::Nanoseconds);
  double busy = launches.seconds(Commands::Busy) / (launches.seconds() * launches.threads);
  if (launches.threads <= 1 || each < smallLaunchSeconds || busy >= leastBusyShare) return std::nullopt;
  double idle = launches.seconds() * (1 - busy);
  if (launches.each(Commands::Groups) < launches.threads)
    return tooFewGroups(launches, idle, launches.threads, "threads");
  std::string text = formatv("the {0} threads are idle for {1} of a launch of {2}", launches.threads,
                             percent(1 - busy), duration(each));
  if (each < unevenLaunchSeconds) return Problem{smallLaunches, idle, text, joinLaunches};
  return Problem{
      "uneven work", idle, text,
      "Spread the long work-items over more groups, unless other programs were keeping the cores busy."};
}

void findGpuProblems(const Total& launches, std::vector<Problem>& problems) {
  double filled = launches.each(Commands::Groups) / launches.multiprocessors;
  if (filled < leastBusyShare && problems.empty())
    problems.push_back(tooFewGroups(launches, launches.seconds() * (1 - filled), launches.multiprocessors,
                                    "multiprocessors"));
  // Neither of these is timed by itself, so each stands for a part of the kernel's time.
  else if (occupancyOf(launches) < leastOccupancy)
    problems.push_back(
        {"low occupancy", launches.seconds() * (1 - occupancyOf(launches) / leastOccupancy),
         describeGpuCode(launches),
         "If the kernel allows other sizes, try groups of 128 to 256, with less local memory or fewer "
         "values alive."});
}

} // namespace

std::vector<Problem> findLaunchProblems(const Kernel& kernel, const records::Run& run) {
  const Total& launches = kernel.launches;
  std::vector<Problem> problems;
  for (std::optional<Problem> problem : {findSmallLaunches(launches), findIdleThreads(launches)})
    if (problem) problems.push_back(std::move(*problem));
  if (launches.isOnGpu) findGpuProblems(launches, problems);
  double faulting = launches.seconds(Commands::Faults) * static_cast<double>(run.faultNanoseconds);
  if (faulting != 0)
    problems.push_back({"page faults",
                        std::min(faulting, launches.seconds(Commands::Busy)) / launches.threads,
                        formatv("its launches are the first to touch {0} pages", launches[Commands::Faults]),
                        "Keep buffers from one step to the next, instead of making new ones."});
  for (Problem& problem : problems) problem.kernel = &kernel;
  return problems;
}

std::vector<Problem> findCopyProblems(ArrayRef<Total> commands) {
  std::vector<Problem> problems;
  for (const Total& copies : commands) {
    if (copies.type != Commands::Type::Copy) continue;
    // A single one may have written zeros to fresh memory.
    bool hasIdle = copies[Commands::IdleCount] > 1;
    double idle = hasIdle ? copies.seconds(Commands::IdleNanoseconds) : 0;
    if (hasIdle)
      problems.push_back({"needless copies", idle,
                          formatv("{0} of {1} '{2}' commands changed no byte", copies[Commands::IdleCount],
                                  copies[Commands::Count], copies.name),
                          "Copy data once, and again only when it has changed."});
    StringRef name = copies.name;
    if (!name.starts_with("read") && !name.starts_with("write") && !name.starts_with("migrate")) continue;
    problems.push_back(
        {"copies", copies.seconds() - idle,
         formatv("'{0}' moves {1} in {2}", name, withPrefix(copies.of(Commands::Size), "B"),
                 counted(copies[Commands::Count], "command")),
         copies.isOnGpu
             ? "Keep data on the GPU from one kernel to the next, and copy only what the host needs."
             : "The device shares the host's memory, so map the buffer instead, or create it with "
               "CL_MEM_USE_HOST_PTR and map that."});
  }
  return problems;
}

} // namespace weft::profile
