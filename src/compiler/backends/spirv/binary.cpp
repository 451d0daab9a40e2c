#include "compiler/backends/spirv/binary.h"

#include <llvm/ADT/Twine.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

/// The specification's limit on ids.
constexpr Id largestBound = 4'194'303;
/// Names mean nothing, so one that would not fit in an instruction is cut to this.
constexpr size_t longestName = 1024;

void append(std::vector<uint32_t>& words, spv::Op opcode, ArrayRef<uint32_t> operands) {
  words.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
  append_range(words, operands);
}

} // namespace

Words withString(Words before, StringRef text) {
  size_t start = before.size();
  before.resize(start + text.size() / 4 + 1);
  copy(text, reinterpret_cast<char*>(&before[start]));
  return before;
}

Binary::Binary() {
  require(spv::CapabilityAddresses);
  require(spv::CapabilityKernel);
  require(spv::CapabilityLinkage);
  add(Section::Preamble, spv::OpExtInstImport, withString({libraryId}, "OpenCL.std"));
  add(Section::Preamble, spv::OpMemoryModel, {spv::AddressingModelPhysical64, spv::MemoryModelOpenCL});
}

void Binary::add(Section section, spv::Op opcode, ArrayRef<uint32_t> operands) {
  if (operands.size() > mostOperands) refuse("an instruction with " + Twine(operands.size()) + " operands");
  append(sections[section], opcode, operands);
}

Id Binary::intern(spv::Op opcode, std::optional<Id> type, ArrayRef<uint32_t> operands) {
  Words key{opcode, type.value_or(0)};
  append_range(key, operands);
  auto [entry, isNew] = interned.try_emplace(key);
  if (!isNew) return entry->second;
  entry->second = newId();
  Words all = type ? Words{*type, entry->second} : Words{entry->second};
  append_range(all, operands);
  add(Section::Globals, opcode, all);
  return entry->second;
}

void Binary::name(Id id, StringRef text) {
  if (!text.empty()) add(Section::Names, spv::OpName, withString({id}, text.take_front(longestName)));
}

void Binary::decorate(Id id, spv::Decoration decoration, ArrayRef<uint32_t> operands) {
  Words all{id, decoration};
  append_range(all, operands);
  add(Section::Decorations, spv::OpDecorate, all);
}

void Binary::require(spv::Capability capability) {
  if (!capabilities.insert(capability).second) return;
  switch (capability) {
  case spv::CapabilitySubgroupDispatch: requireVersion(1); break;
  case spv::CapabilityGroupNonUniform:
  case spv::CapabilityGroupNonUniformVote:
  case spv::CapabilityGroupNonUniformBallot:
  case spv::CapabilityGroupNonUniformShuffle:
  case spv::CapabilityGroupNonUniformShuffleRelative: requireVersion(3); break;
  case spv::CapabilityAtomicFloat16AddEXT:
    requireExtension("SPV_EXT_shader_atomic_float16_add");
    [[fallthrough]];
  case spv::CapabilityAtomicFloat32AddEXT:
  case spv::CapabilityAtomicFloat64AddEXT: requireExtension("SPV_EXT_shader_atomic_float_add"); break;
  case spv::CapabilityAtomicFloat16MinMaxEXT:
  case spv::CapabilityAtomicFloat32MinMaxEXT:
  case spv::CapabilityAtomicFloat64MinMaxEXT: requireExtension("SPV_EXT_shader_atomic_float_min_max"); break;
  default: break;
  }
}

void Binary::refuse(const Twine& what) {
  if (hasRefused()) return;
  if (place && place.getLine()) refusal = (place->getFilename() + ":" + Twine(place.getLine()) + ": ").str();
  refusal += ("SPIR-V cannot express " + what).str();
}

Expected<std::string> Binary::finish() const {
  if (hasRefused()) return createStringError(refusal);
  if (bound > largestBound) return createStringError("the program has more values than SPIR-V allows");
  std::vector<uint32_t> words{spv::MagicNumber, 1 << 16 | minorVersion << 8, /*generator=*/0, bound, 0};
  for (spv::Capability capability : capabilities) append(words, spv::OpCapability, {capability});
  for (const std::string& extension : extensions) append(words, spv::OpExtension, withString({}, extension));
  for (const auto& [section, own] : sections) append_range(words, own);
  return std::string(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
}

} // namespace weft::compiler::spirv
