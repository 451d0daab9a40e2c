#include "profile/problems.h"

#include "compiler/analysis/call_graph.h"
#include "compiler/common/source_names.h"
#include "image/serialise.h"
#include "profile/wording.h"

#include <llvm/Bitcode/BitcodeReader.h>

using namespace llvm;

namespace weft::profile {
namespace {

using compiler::CallSizes;
using records::Build;

/// A build is slow if it takes the first of these, or the second and a share of the run.
constexpr double slowSeconds = 1;
constexpr double noticedSeconds = 0.25;
constexpr double noticedShare = 0.2;
constexpr size_t fewestRepeats = 3;
/// Vector code has a few instructions for each operation. More come from unrolling or from long vectors.
constexpr uint64_t mostGrowth = 8;
/// Parsing this much takes about as long as optimising one operation.
constexpr uint64_t bytesPerOperation = 200;
constexpr size_t mostNames = 4;

double secondsOf(const Build& build) { return 1e-9 * static_cast<double>(build.nanoseconds); }

std::optional<image::Image> imageOf(const Build& build, const Evidence& evidence) {
  const records::Program* program = evidence.program(build.program);
  return program ? image::deserialise(program->binary) : std::nullopt;
}

std::string someOf(const std::set<std::string>& names) {
  std::string list =
      join(make_range(names.begin(), std::next(names.begin(), std::min(names.size(), mostNames))), ", ");
  return names.size() > mostNames ? list + " and others" : list;
}

/// The names of the macros that are not defined alike in all of the builds' options.
std::set<std::string> changingMacros(ArrayRef<const Build*> builds) {
  std::map<std::string, size_t> uses;
  for (const Build* build : builds) {
    SmallVector<StringRef> words;
    SplitString(build->options, words);
    for (auto [index, word] : enumerate(words))
      if (word.starts_with("-D"))
        ++uses[(word == "-D" && index + 1 < words.size() ? words[index + 1] : word.substr(2)).str()];
  }
  std::set<std::string> names;
  for (const auto& [definition, count] : uses)
    if (count < builds.size()) names.emplace(StringRef(definition).split('=').first);
  return names;
}

/// Builds count as repeats if their programs have the same kernels.
void findRepeats(ArrayRef<records::Filled<Build>> builds, std::vector<Problem>& problems) {
  std::map<std::set<std::string>, std::vector<const Build*>> alike;
  for (const Build& build : builds)
    if (build.action != image::Action::Specialise && !build.kernels.empty())
      alike[{build.kernels.begin(), build.kernels.end()}].push_back(&build);
  for (const auto& [names, repeats] : alike) {
    if (repeats.size() < fewestRepeats) continue;
    double seconds = 0;
    for (const Build* build : repeats) seconds += secondsOf(*build);
    std::set<std::string> macros = changingMacros(repeats);
    bool isSameText =
        all_of(repeats, [&](const Build* build) { return build->source == repeats.front()->source; });
    problems.push_back(
        {"repeated build", seconds - seconds / static_cast<double>(repeats.size()),
         formatv("the program of {0} is built {1} times, {2}", someOf(names), repeats.size(),
                 !macros.empty() ? "with changing macros: " + someOf(macros)
                 : isSameText    ? "from the same source"
                                 : "from changing source"),
         macros.empty() && isSameText
             ? "Build it once, and keep the program."
             : "Pass what changes as arguments of the kernel, and build once. Weft specialises a "
               "hot kernel on integer arguments that keep their values."});
  }
}

struct Heaviest {
  const image::KernelInfo* kernel = nullptr;
  uint64_t weight = 0;
  /// The function that gives most of that, and how often it is copied into the kernel.
  const Function* function = nullptr;
  uint64_t ownWeight = 0;
  uint64_t copies = 0;
};

Heaviest weigh(const image::KernelInfo& kernel, Function& root, CallSizes& sizes) {
  Heaviest found{&kernel};
  DenseMap<const Function*, uint64_t> copies{{&root, 1}};
  CallSizes::Order order = sizes.reachedFrom(&root);
  for (Function* function : reverse(order)) {
    uint64_t count = compiler::asksToStay(*function) ? 1 : copies[function];
    for (auto [callee, calls] : sizes[function].callees)
      copies[callee] = SaturatingMultiplyAdd(count, uint64_t{calls}, copies[callee]);
    uint64_t weight = SaturatingMultiply(count, sizes[function].weight);
    if (weight > SaturatingMultiply(found.copies, found.ownWeight))
      found = {&kernel, found.weight, function, sizes[function].weight, count};
    found.weight = SaturatingAdd(found.weight, weight);
  }
  return found;
}

void explainSlowBuild(const Build& build, const image::Image& program, Problem& problem) {
  LLVMContext context;
  auto module = expectedToOptional(parseBitcodeFile(MemoryBufferRef(program.bitcode, "image"), context));
  if (!module) return;
  CallSizes sizes;
  Heaviest worst;
  uint64_t mostInstructions = 0;
  uint64_t allWeight = 0;
  for (const image::KernelInfo& kernel : program.kernels) {
    Function* root = (*module)->getFunction(kernel.name);
    if (!root || (!build.kernel.empty() && build.kernel != kernel.name)) continue;
    Heaviest own = weigh(kernel, *root, sizes);
    allWeight = SaturatingAdd(allWeight, own.weight);
    auto size = std::ranges::find(build.kernels, kernel.name) - build.kernels.begin();
    uint64_t instructions = std::cmp_less(size, build.instructions.size()) ? build.instructions[size] : 0;
    if (std::pair(instructions, own.weight) <= std::pair(mostInstructions, worst.weight)) continue;
    worst = own;
    mostInstructions = instructions;
  }
  if (!worst.function) return;
  std::string name = compiler::sourceNameOf(*worst.function);
  std::string kernel = "kernel '" + worst.kernel->name + "'";
  auto say = [&](const Twine& reason, const char* remedy) {
    problem.text += (": " + reason).str();
    problem.remedy = remedy + (' ' + problem.remedy);
  };
  if (build.sourceBytes / bytesPerOperation > std::max(allWeight, mostInstructions))
    say("its source has " + withPrefix(static_cast<double>(build.sourceBytes), "B"),
        "Leave out what the kernels do not use, and pass large tables in buffers.");
  else if (worst.copies > 1 && worst.copies * worst.ownWeight >= worst.weight / 4)
    say(formatv("function '{0}' has {1} operations, and {2} reaches it in {3} ways", name, worst.ownWeight,
                kernel, worst.copies),
        "Mark that function __attribute__((noinline)), or call it from a loop.");
  else if (mostInstructions > mostGrowth * worst.weight)
    say(formatv("{0} grows from {1} operations to {2} instructions, by unrolled loops, long vectors or maths "
                "functions; most are in '{3}'",
                kernel, worst.weight, mostInstructions, name),
        "Unroll less, and use shorter vectors.");
  else if (worst.weight < allWeight / 3)
    say(formatv("it has {0} kernels, of which '{1}' is the largest", build.kernels.size(),
                worst.kernel->name),
        "Build only the kernels that a run uses.");
  else
    say(formatv("{0} has {1} operations, of which {2} are in '{3}'", kernel, worst.weight, worst.ownWeight,
                name),
        "Turn what repeats into a loop, or divide the kernel.");
}

} // namespace

std::vector<Problem> findBuildProblems(ArrayRef<records::Filled<Build>> builds, const Evidence& evidence,
                                       const records::Run& run) {
  std::vector<Problem> problems;
  findRepeats(builds, problems);
  double least =
      std::clamp(noticedShare * 1e-9 * static_cast<double>(run.nanoseconds), noticedSeconds, slowSeconds);
  auto addSlow = [&](const Build& build, const char* cause, double seconds, const std::string& text) {
    Problem& problem = problems.emplace_back(cause, seconds, text + duration(secondsOf(build)),
                                             "The next run finds it in the cache.");
    if (std::optional<image::Image> program = imageOf(build, evidence))
      explainSlowBuild(build, *program, problem);
  };
  std::vector<const Build*> others;
  double rest = 0;
  for (const Problem& repeats : problems) rest -= repeats.seconds;
  for (const Build& build : builds) {
    if (build.wasInBackground || build.variant.isCounted) continue;
    if (secondsOf(build) >= least) {
      addSlow(build, "slow build", secondsOf(build),
              build.kernel.empty() ? "a build takes " : "a launch waits for a build of ");
    } else if (!build.wasCached) {
      others.push_back(&build);
      rest += secondsOf(build);
    }
  }
  if (rest >= slowSeconds)
    addSlow(*std::ranges::max(others, {}, &Build::nanoseconds), "many builds", rest,
            formatv("{0} builds miss the cache, and the longest takes ", others.size()));
  return problems;
}

} // namespace weft::profile
