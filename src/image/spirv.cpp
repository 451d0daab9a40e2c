#include "image/spirv.h"

#include "image/spirv_lowering.h"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cstring>

namespace weft::image {

bool hasSpirvMagic(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::optional<SpirvModule> SpirvModule::parse(std::string_view bytes) {
  if (!hasSpirvMagic(bytes) || bytes.size() % 4 != 0 || bytes.size() < 4 * spirvHeaderWords) return {};
  SpirvModule module;
  std::vector<uint32_t>& words = module.words_;
  words.resize(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber)
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  for (size_t next = spirvHeaderWords; next < words.size();) {
    size_t length = words[next] >> spv::WordCountShift;
    if (length == 0 || length > words.size() - next) {
      module.brokenAt_ = next;
      break;
    }
    module.instructions_.push_back({words[next] & spv::OpCodeMask, next + 1, length - 1});
    next += length;
  }
  return module;
}

std::string SpirvModule::bytes() const {
  return {reinterpret_cast<const char*>(words_.data()), 4 * words_.size()};
}

std::string SpirvModule::forTranslator() const {
  SpirvModule plain;
  std::vector<uint32_t>& words = plain.words_;
  words.assign(words_.begin(), words_.begin() + spirvHeaderWords);
  for (const auto& [opcode, start, count] : instructions_) {
    std::string_view operands(reinterpret_cast<const char*>(words_.data() + start), 4 * count);
    if (opcode == spv::OpExtension && operands.starts_with("SPV_EXT_shader_atomic_float16_add")) continue;
    if (opcode == spv::OpCapability && count == 1 && words_[start] == spv::CapabilityAtomicFloat16AddEXT)
      continue;
    size_t first = words.size();
    words.insert(words.end(), &words_[start - 1], words_.data() + start + count);
    if (opcode != spv::OpConstantNull || count != 2) continue;
    const Instruction* number = find(spv::OpTypeInt, 2, 0, words_[start]);
    if (!number) number = find(spv::OpTypeFloat, 2, 0, words_[start]);
    if (!number && !find(spv::OpTypeBool, 1, 0, words_[start])) continue;
    if (number) words.resize(words.size() + (words_[number->start + 1] > 32 ? 2 : 1));
    words[first] =
        (words.size() - first) << spv::WordCountShift | (number ? spv::OpConstant : spv::OpConstantFalse);
  }
  words = lowerSpirv(words);
  return plain.bytes();
}

const SpirvModule::Instruction* SpirvModule::find(uint32_t opcode, size_t count, size_t index,
                                                  uint32_t value) const {
  auto found = std::ranges::find_if(instructions_, [&](const Instruction& instruction) {
    return instruction.opcode == opcode && instruction.count >= count &&
           words_[instruction.start + index] == value;
  });
  return found == instructions_.end() ? nullptr : &*found;
}

std::string SpirvModule::fault() const {
  if (brokenAt_)
    return "the instruction at byte " + std::to_string(4 * brokenAt_) + " is damaged or cut short";
  if (find(spv::OpMemoryModel, 2, 0, spv::AddressingModelPhysical32))
    return "it has 32-bit addresses; compile it for spirv64";
  if (!find(spv::OpMemoryModel, 2, 1, spv::MemoryModelOpenCL))
    return "it does not have OpenCL's memory model; a shader cannot run on OpenCL";
  auto count = [&](uint32_t opcode) {
    return std::ranges::count(instructions_, opcode, &Instruction::opcode);
  };
  bool lacksKernel = std::ranges::any_of(instructions_, [&](const Instruction& entry) {
    return entry.opcode == spv::OpEntryPoint &&
           (entry.count < 3 || !find(spv::OpFunction, 4, 1, words_[entry.start + 1]));
  });
  return lacksKernel || count(spv::OpFunction) != count(spv::OpFunctionEnd)
             ? "a function is missing or cut short"
             : "";
}

std::vector<SpirvModule::Constant> SpirvModule::constantsWith(uint32_t id) const {
  std::vector<Constant> constants;
  for (const Instruction& decoration : instructions_) {
    const uint32_t* operands = words_.data() + decoration.start;
    if (decoration.opcode != spv::OpDecorate || decoration.count != 3 ||
        operands[1] != spv::DecorationSpecId || operands[2] != id)
      continue;
    for (uint32_t opcode : {spv::OpSpecConstantTrue, spv::OpSpecConstantFalse})
      if (const Instruction* flag = find(opcode, 2, 1, operands[0])) constants.push_back({*flag, 1, false});
    const Instruction* number = find(spv::OpSpecConstant, 3, 1, operands[0]);
    const Instruction* integer = number ? find(spv::OpTypeInt, 3, 0, words_[number->start]) : nullptr;
    const Instruction* type =
        number && !integer ? find(spv::OpTypeFloat, 2, 0, words_[number->start]) : integer;
    size_t bytes = type ? words_[type->start + 1] / 8 : 0;
    if (bytes != 0 && bytes <= 8 && bytes <= 4 * (number->count - 2))
      constants.push_back({*number, bytes, integer && words_[integer->start + 2] != 0});
  }
  return constants;
}

size_t SpirvModule::constantBytes(uint32_t id) const {
  std::vector<Constant> constants = constantsWith(id);
  return constants.empty() ? 0 : constants.front().bytes;
}

void SpirvModule::setConstant(uint32_t id, const void* value) {
  uint64_t bits = 0;
  std::memcpy(&bits, value, constantBytes(id));
  for (const auto& [definition, bytes, isSigned] : constantsWith(id)) {
    if (definition.opcode != spv::OpSpecConstant) {
      uint32_t& first = words_[definition.start - 1];
      first = (first & ~spv::OpCodeMask) | (bits ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
      continue;
    }
    size_t spare = 64 - 8 * bytes;
    uint64_t extended = isSigned ? static_cast<int64_t>(bits << spare) >> spare : bits;
    std::memcpy(&words_[definition.start + 2], &extended, bytes > 4 ? 8 : 4);
  }
}

} // namespace weft::image
