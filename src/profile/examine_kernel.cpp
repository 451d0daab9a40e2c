#include "profile/examine_kernel.h"

#include "base/os/files.h"
#include "compiler/backends/target.h"
#include "compiler/compile.h"
#include "profile/roofline.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft::profile {
namespace {

using compiler::Cause;
using records::Counts;
using records::Samples;

/// With fewer, a line's share may be out by a fifth of the kernel's time or more.
constexpr uint64_t fewSamples = 25;

/// Several processes, or programs of one, may have run the same variant.
std::optional<records::Filled<Samples>> longestRun(Kernel& kernel, const Evidence& evidence) {
  std::map<std::string, records::Filled<Samples>> byLibrary;
  for (const records::Filled<Samples>& sheet : evidence.samples) {
    if (sheet.program != kernel.launches.program || sheet.kernel != kernel.launches.name) continue;
    auto [known, isNew] = byLibrary.try_emplace(sheet.library, sheet);
    if (isNew) continue;
    for (size_t figure = 0; figure < Samples::FirstSlot; ++figure)
      known->second.figures[figure] += sheet[figure];
    append_range(known->second.figures, drop_begin(sheet.figures, Samples::FirstSlot));
  }
  if (byLibrary.empty()) return std::nullopt;
  auto longest = std::ranges::max_element(byLibrary, {},
                                          [](const auto& one) { return one.second[Samples::Microseconds]; });
  return std::move(longest->second);
}

/// Another variant's counts are better than none: only those of lanes and guesses may differ.
Tally tallyFor(Kernel& kernel, const Evidence& evidence) {
  std::map<image::Variant, Tally> byVariant;
  for (const records::Filled<Counts>& sheet : evidence.counts)
    if (sheet.program == kernel.launches.program && sheet.kernel == kernel.launches.name &&
        sheet[Counts::Items])
      byVariant[sheet.variant].add(sheet);
  if (auto own = byVariant.find(kernel.launches.variant); own != byVariant.end()) return own->second;
  if (byVariant.empty()) return {};
  auto most = std::ranges::max_element(byVariant, {}, [](const auto& one) { return one.second.items; });
  kernel.caveats.push_back("The counts are those of the variant '" + describe(most->first) + "'.");
  return most->second;
}

compiler::Compilation rebuild(const records::Program& program, const Samples& samples) {
  image::Request request;
  request.action = image::Action::Specialise;
  request.images = {program.binary};
  request.variant = samples.variant;
  request.kernel = samples.kernel;
  request.target = samples.target;
  compiler::Settings settings;
  settings.output = compiler::Output::ExplainedObject;
  return compiler::compile(request, settings);
}

compiler::Sources& sourcesOf(const records::Program& program, Profile& profile) {
  compiler::Sources& sources = profile.sources.emplace_back(program.workingDirectory);
  sources.add(compiler::Settings().sourceName, program.source);
  for (const image::Header& header : program.headers) sources.add(header.name, header.source);
  return sources;
}

/// Line tables, reports and counters each spell a file's path in a way of their own.
void unifyFiles(compiler::KernelReport& report, Examination& found) {
  std::vector<std::string> known;
  auto unify = [&](std::string& file) {
    StringRef own = sys::path::remove_leading_dotslash(file);
    auto same = find_if(known, [&](StringRef other) {
      return other == own || other.ends_with(("/" + own).str()) || own.ends_with(("/" + other).str());
    });
    if (!own.empty()) file = same == known.end() ? known.emplace_back(own) : *same;
  };
  unify(report.place.file);
  for (compiler::AccessReport& access : report.accesses) unify(access.place.file);
  for (compiler::Problem& problem : report.problems) unify(problem.place.file);
  for (compiler::Note& note : report.notes) unify(note.place.file);
  for (Count& count : found.tally.counts) {
    unify(count.place.file);
    unify(count.loop.file);
    for (image::LineWork& line : count.lines) unify(line.place.file);
  }
  for (Instruction& instruction : found.instructions) unify(instruction.place.file);
}

/// An instruction belongs to the access at its own column. One that touches memory elsewhere on the line has
/// had an access folded into it, and so belongs to the nearest.
std::map<Place, double> timeAccesses(const Kernel& kernel, const compiler::KernelReport& report,
                                     ArrayRef<Instruction> instructions) {
  std::map<Place, double> seconds;
  for (const compiler::AccessReport& access : report.accesses) seconds[access.place];
  for (const Instruction& instruction : instructions) {
    const Place& own = instruction.place;
    auto onLine = make_range(seconds.lower_bound(lineOf(own)), seconds.lower_bound({own.file, own.line + 1}));
    if (instruction.share == 0 || instruction.isAtomic || own.line == 0 || onLine.empty()) continue;
    auto nearest = std::ranges::min_element(
        onLine, {}, [&](const auto& access) { return AbsoluteDifference(access.first.column, own.column); });
    if (nearest->first == own || instruction.touchesMemory)
      nearest->second += instruction.share * kernel.launches.seconds();
  }
  return seconds;
}

void addTimes(Kernel& kernel, const compiler::KernelReport& report, const Examination& found) {
  for (const Instruction& instruction : found.instructions) {
    if (instruction.share == 0) continue;
    Line& line = kernel.lines[lineOf(instruction.place)];
    double seconds = instruction.share * kernel.launches.seconds();
    line.seconds += seconds;
    if (instruction.isAtomic) line.atomicSeconds += seconds;
  }
  std::set<Place> gathers;
  for (const compiler::AccessReport& access : report.accesses)
    if (report.regions[access.region].maskedWidth != 0 && access.cause != Cause::None &&
        (access.pattern == "gather" || access.pattern == "strided"))
      gathers.insert(access.place);
  for (const Place& place : gathers)
    kernel.lines[lineOf(place)].gatherSeconds += found.accessSeconds.at(place);
}

std::vector<compiler::AssemblyLine> listingOf(ArrayRef<Instruction> instructions) {
  std::vector<compiler::AssemblyLine> listing;
  for (const Instruction& instruction : instructions) {
    if (instruction.isBranchTarget) listing.push_back({formatv(".L{0:x-}:", instruction.address), {}});
    listing.push_back({instruction.text, lineOf(instruction.place), instruction.share});
  }
  return listing;
}

} // namespace

Evidence::Evidence(const std::string& folder)
    : folder(folder), programs(records::read<records::Program>(folder)),
      samples(records::read<Samples>(folder)), counts(records::read<Counts>(folder)) {}

const records::Program* Evidence::program(StringRef id) const {
  const records::Program* found = nullptr;
  // One process may have had its source, and another only its binary.
  for (const records::Program& program : programs)
    if (program.id == id && (!found || found->source.empty())) found = &program;
  return found;
}

std::optional<Examination> examineKernel(Kernel& kernel, const Evidence& evidence, Profile& profile) {
  const records::Program* program = evidence.program(kernel.launches.program);
  std::optional<records::Filled<Samples>> samples = longestRun(kernel, evidence);
  if (!program || !samples || (*samples)[Samples::Count] == 0) return std::nullopt;
  kernel.launches.variant = samples->variant;
  kernel.samples = (*samples)[Samples::Count];
  compiler::Compilation built = rebuild(*program, *samples);
  auto target = expectedToOptional(compiler::findTarget(samples->target, true));
  if (!target || built.response.status != image::Status::Success) {
    kernel.caveats.push_back("It could not be built again to find its lines: " + built.response.log);
    return std::nullopt;
  }
  compiler::KernelReport& report = kernel.report.emplace(std::move(built.decisions.kernels().front()));
  kernel.sources = &sourcesOf(*program, profile);
  Examination found{readMachineCode(readFile(evidence.folder + '/' + samples->library).value_or(""),
                                    built.text, *samples, *target->machine),
                    tallyFor(kernel, evidence),
                    {}};
  unifyFiles(report, found);
  found.accessSeconds = timeAccesses(kernel, report, found.instructions);
  report.assembly = listingOf(found.instructions);
  addTimes(kernel, report, found);
  addCounts(found.tally, profile.run, kernel);
  kernel.roofline = placeOnRoofline(kernel.launches, found.tally, profile.run);

  if (none_of(found.instructions, [](const Instruction& instruction) { return instruction.place.line; }))
    kernel.caveats.emplace_back("The code that ran has no source lines, or another compiler has built it.");
  if (kernel.samples < fewSamples)
    kernel.caveats.push_back(
        formatv("Its shares are rough, since it was sampled only {0} times.", kernel.samples));
  if (found.tally.counts.empty())
    kernel.caveats.emplace_back(samples->hasRelaxedMaths
                                    ? "It has relaxed maths, which counting might make round otherwise; "
                                      "'--count-all' counts it even so."
                                    : "It was not counted, since it ran too briefly or in too few pieces.");
  return found;
}

} // namespace weft::profile
