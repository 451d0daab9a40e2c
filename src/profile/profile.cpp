#include "profile/profile.h"

#include "profile/examine_kernel.h"
#include "profile/problems.h"

using namespace llvm;

namespace weft::profile {
namespace {

/// A kernel is examined if it has this share of the kernels' time, and is among so many.
constexpr double leastExaminedShare = 0.02;
constexpr size_t mostExamined = 8;
/// A problem is named if it has this share of all the time.
constexpr double leastProblemShare = 0.01;

void addBuilds(ArrayRef<records::Filled<records::Build>> builds, Profile& profile) {
  for (const records::Build& build : builds) {
    BuildTotal& total = build.variant.isCounted                     ? profile.ownBuilds
                        : build.wasInBackground                     ? profile.backgroundVariants
                        : build.action == image::Action::Specialise ? profile.awaitedVariants
                                                                    : profile.builds;
    ++total.count;
    total.cached += build.wasCached;
    total.seconds += 1e-9 * static_cast<double>(build.nanoseconds);
  }
}

void addCommands(const std::string& folder, Profile& profile) {
  using Key = std::tuple<std::string, std::string, bool>;
  std::map<Key, Kernel> kernels;
  std::map<Key, Total> others;
  for (const records::Filled<Commands>& sheet : records::read<Commands>(folder)) {
    if (sheet[Commands::Count] == 0) continue;
    Key key{sheet.name, sheet.program, sheet.isOnGpu};
    if (sheet.type != Commands::Type::Launch) {
      others[key].add(sheet);
      continue;
    }
    kernels[key].launches.add(sheet);
    kernels[key].variantSeconds[describe(sheet.variant)] +=
        1e-9 * static_cast<double>(sheet[Commands::Nanoseconds]);
  }
  for (Kernel& kernel : make_second_range(kernels)) profile.kernels.push_back(std::move(kernel));
  append_range(profile.otherCommands, make_second_range(others));
  std::ranges::sort(profile.kernels, std::greater(),
                    [](const Kernel& kernel) { return kernel.launches.seconds(); });
  std::ranges::sort(profile.otherCommands, std::greater(),
                    [](const Total& total) { return total.seconds(); });
}

void addProblems(const Kernel& kernel, const std::optional<Examination>& found, Profile& profile) {
  // What is lost to idle threads and to page faults is not the code's time too. But threads that are idle
  // in a small launch wait for the code, so faster code saves that as well.
  double left = kernel.launches.seconds();
  for (Problem& problem : findLaunchProblems(kernel, profile.run)) {
    if (problem.cause != smallLaunches) left -= problem.seconds;
    profile.problems.push_back(std::move(problem));
  }
  if (!found) return;
  for (Problem& problem : findKernelProblems(kernel, *found)) {
    problem.seconds *= std::max(left, 0.0) / kernel.launches.seconds();
    profile.problems.push_back(std::move(problem));
  }
}

} // namespace

void Total::add(const records::Filled<Commands>& sheet) {
  if (sheet[Commands::Nanoseconds] >= longest) {
    longest = sheet[Commands::Nanoseconds];
    static_cast<Commands&>(*this) = sheet;
  }
  figures.resize(Commands::Figures);
  for (auto [index, figure] : enumerate(figures)) figure += sheet[index];
}

double Profile::seconds() const {
  double sum = builds.seconds + awaitedVariants.seconds;
  for (const Kernel& kernel : kernels) sum += kernel.launches.seconds();
  for (const Total& total : otherCommands) sum += total.seconds();
  return sum;
}

Profile readProfile(const std::string& folder) {
  Profile profile;
  for (const records::Run& run : records::read<records::Run>(folder)) profile.run = run;
  auto builds = records::read<records::Build>(folder);
  addBuilds(builds, profile);
  addCommands(folder, profile);

  Evidence evidence(folder);
  double kernelSeconds = 0;
  for (const Kernel& kernel : profile.kernels) kernelSeconds += kernel.launches.seconds();
  for (auto [rank, kernel] : enumerate(profile.kernels)) {
    bool matters = rank < mostExamined && kernel.launches.seconds() >= leastExaminedShare * kernelSeconds;
    addProblems(kernel, matters ? examineKernel(kernel, evidence, profile) : std::nullopt, profile);
  }
  append_range(profile.problems, findCopyProblems(profile.otherCommands));
  append_range(profile.problems, findBuildProblems(builds, evidence, profile.run));
  erase_if(profile.problems,
           [&](const Problem& problem) { return problem.seconds < leastProblemShare * profile.seconds(); });
  std::ranges::sort(profile.problems, std::greater(), &Problem::seconds);
  return profile;
}

} // namespace weft::profile
