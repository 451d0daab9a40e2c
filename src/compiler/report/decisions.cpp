#include "compiler/report/decisions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {

Place placeOf(const DebugLoc& location) {
  if (!location || !location.getLine()) return {};
  return {location->getFilename().str(), location.getLine(), location.getCol()};
}

Place placeOf(const Instruction& instruction) {
  if (Place own = placeOf(instruction.getDebugLoc()); own.line) return own;
  SmallVector<const Value*> neighbours(instruction.operand_values());
  append_range(neighbours, instruction.users());
  neighbours.push_back(instruction.getParent()->getTerminator());
  for (const Value* value : neighbours)
    if (const auto* neighbour = dyn_cast<Instruction>(value))
      if (Place place = placeOf(neighbour->getDebugLoc()); place.line) return place;
  return {};
}

void Decisions::enterKernel(StringRef name, const DISubprogram* definition) {
  selected = reports.size();
  remarks.emplace_back();
  KernelReport& report = reports.emplace_back();
  report.name = name;
  if (definition) report.place = {definition->getFilename().str(), definition->getLine()};
}

bool Decisions::remark(StringRef subject, const Place& place, const Twine& text) {
  if (!detailed) return false;
  std::string line =
      formatv("{0}{1}: {2}: {3}\n", place.line ? formatv("{0}:{1}: ", place.file, place.line).str() : "",
              kernel().name, subject, text);
  return remarks[selected].insert(line);
}

void Decisions::takeKernel(Decisions& other, size_t index) {
  reports.push_back(std::move(other.reports[index]));
  remarks.push_back(std::move(other.remarks[index]));
}

void Decisions::record(StringRef subject, const DebugLoc& where, const Twine& text) {
  if (Place place = placeOf(where); remark(subject, place, text))
    kernel().notes.push_back({std::move(place), subject.str(), text.str()});
}

void Decisions::add(AccessReport access) {
  for (AccessReport& known : reverse(kernel().accesses)) {
    if (known.place != access.place) continue;
    access.copies = known.copies;
    // Copies count as one however they walk.
    if (auto walk = std::exchange(access.walk, known.walk); known != access)
      access.walk = walk;
    else
      return void(++known.copies);
  }
  access.copies = 1;
  kernel().accesses.push_back(std::move(access));
}

void Decisions::add(Problem problem) {
  if (!detailed) return;
  if (!problem.place.line) problem.place = kernel().place;
  problem.place.column = 0;
  for (Problem& known : reverse(kernel().problems))
    if (known.place == problem.place && known.cause == problem.cause && known.text == problem.text)
      return void(known.cycles += problem.cycles);
  kernel().problems.push_back(std::move(problem));
}

void Decisions::print(raw_ostream& out) const {
  for (const auto& lines : remarks)
    for (const std::string& line : lines) out << line;
}

} // namespace weft::compiler
