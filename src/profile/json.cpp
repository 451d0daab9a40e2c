#include "profile/formats.h"

#include "profile/wording.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

namespace weft::profile {
namespace {

using compiler::asUtf8;

template <class Items, class Convert>
json::Array listOf(const Items& items, Convert convert) {
  json::Array list;
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

json::Array textsOf(ArrayRef<std::string> texts) {
  return listOf(texts, [](const std::string& text) { return asUtf8(text); });
}

json::Object totalOf(const BuildTotal& total) {
  return json::Object{{"count", total.count}, {"cached", total.cached}, {"seconds", total.seconds}};
}

json::Object totalOf(const Total& total) {
  return json::Object{{"name", asUtf8(total.name)},
                      {"device", total.isOnGpu ? "gpu" : "cpu"},
                      {"count", total[Commands::Count]},
                      {"seconds", total.seconds()}};
}

void addPlace(json::Object& object, const Kernel& kernel, const Place& place) {
  if (place.line == 0) return;
  object["file"] = asUtf8(place.file);
  object["line"] = place.line;
  object["source"] = kernel.sources->textAt(place).str();
}

json::Object lineOf(const Kernel& kernel, const Place& place, const Line& line) {
  json::Object object{{"seconds", line.seconds},
                      {"share", line.seconds / kernel.launches.seconds()},
                      {"gatherSeconds", line.gatherSeconds},
                      {"atomicSeconds", line.atomicSeconds},
                      {"denormalSeconds", line.denormalSeconds}};
  addPlace(object, kernel, place);
  for (auto [name, value] : {std::pair{"liveLanes", line.liveLanes},
                             {"trips", line.trips},
                             {"guessesHeld", line.guessesHeld},
                             {"denormals", line.denormals}})
    if (value) object[name] = *value;
  return object;
}

json::Value kernelOf(const Kernel& kernel) {
  const Total& launches = kernel.launches;
  json::Object object = totalOf(launches);
  object["globalSize"] = json::Array(ArrayRef(launches.globalSize).take_front(launches.dimensions));
  object["localSize"] = json::Array(ArrayRef(launches.localSize).take_front(launches.dimensions));
  object["workItems"] = launches[Commands::Size];
  object["schedule"] = describeSchedule(kernel);
  object["variant"] = describe(launches.variant);
  object["variants"] = listOf(kernel.variantSeconds, [](const auto& variant) {
    return json::Object{{"name", variant.first}, {"seconds", variant.second}};
  });
  object["samples"] = kernel.samples;
  object["lines"] =
      listOf(kernel.lines, [&](const auto& line) { return lineOf(kernel, line.first, line.second); });
  object["caveats"] = textsOf(kernel.caveats);
  if (const std::optional<Roofline>& own = kernel.roofline)
    object["roofline"] = json::Object{{"operationsPerSecond", own->operationsPerSecond},
                                      {"bytesPerSecond", own->bytesPerSecond},
                                      {"peakOperationsPerSecond", own->peakOperations},
                                      {"peakBytesPerSecond", own->peakBytes},
                                      {"share", own->share()}};
  if (launches.isOnGpu)
    object["gpu"] = json::Object{{"occupancy", occupancyOf(launches)},
                                 {"registers", launches.registers},
                                 {"privateBytes", launches.privateBytes},
                                 {"localBytes", launches.localBytes}};
  return object;
}

json::Value commandsOf(const Total& total) {
  json::Object object = totalOf(total);
  if (total.type == Commands::Type::Copy) object["bytes"] = total[Commands::Size];
  return object;
}

json::Value problemOf(const Problem& problem) {
  json::Object object{{"cause", problem.cause},
                      {"seconds", problem.seconds},
                      {"text", asUtf8(problem.text)},
                      {"remedy", problem.remedy}};
  if (problem.kernel) {
    object["kernel"] = asUtf8(problem.kernel->launches.name);
    addPlace(object, *problem.kernel, problem.place);
  }
  return object;
}

json::Value machineOf(const records::Run& run) {
  if (run.bandwidths.empty()) return nullptr;
  return json::Object{{"floatOperationsPerSecond", run.operationsPerSecond[image::FloatArithmetic]},
                      {"doubleOperationsPerSecond", run.operationsPerSecond[image::DoubleArithmetic]},
                      {"integerOperationsPerSecond", run.operationsPerSecond[image::IntegerArithmetic]},
                      {"bandwidths", listOf(run.bandwidths, [](records::Run::Bandwidth one) {
                         return json::Object{{"bytes", one.footprint},
                                             {"readPerSecond", one.reading},
                                             {"updatedPerSecond", one.updating}};
                       })}};
}

} // namespace

void writeJson(raw_ostream& out, const Profile& profile) {
  json::Value all = json::Object{{"format", 1},
                                 {"command", textsOf(profile.run.command)},
                                 {"seconds", 1e-9 * static_cast<double>(profile.run.nanoseconds)},
                                 {"failure", profile.run.failure},
                                 {"builds", totalOf(profile.builds)},
                                 {"awaitedVariants", totalOf(profile.awaitedVariants)},
                                 {"backgroundVariants", totalOf(profile.backgroundVariants)},
                                 {"kernels", listOf(profile.kernels, kernelOf)},
                                 {"commands", listOf(profile.otherCommands, commandsOf)},
                                 {"problems", listOf(profile.problems, problemOf)},
                                 {"machine", machineOf(profile.run)}};
  out << formatv("{0:2}\n", all);
}

} // namespace weft::profile
