#include "image/spirv_lowering.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <bit>
#include <string>
#include <unordered_map>

namespace weft::image {
namespace {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

constexpr size_t boundWord = 3;
/// For what one copy of a composite may become.
constexpr size_t mostWords = 1 << 18;
constexpr unsigned deepestNesting = 64;

struct Instruction {
  spv::Op opcode = spv::OpNop;
  std::span<const uint32_t> operands;

  /// Zero, which is no id, past the end.
  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
};

void append(Words& words, spv::Op opcode, std::initializer_list<uint32_t> operands) {
  words.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
  words.insert(words.end(), operands);
}

/// What a copy's memory operands say of both its pointers.
struct Access {
  bool isVolatile = false;
  uint32_t alignment = UINT32_MAX;
  unsigned masks = 0;
};

Access accessFrom(const Instruction& copy, size_t first) {
  const uint32_t plainBits = spv::MemoryAccessVolatileMask | spv::MemoryAccessNontemporalMask |
                             spv::MemoryAccessNonPrivatePointerMask;
  Access access;
  for (size_t mask = first; mask < copy.operands.size(); mask += 1 + std::popcount(copy[mask] & ~plainBits)) {
    access.isVolatile |= (copy[mask] & spv::MemoryAccessVolatileMask) != 0;
    access.alignment =
        std::min(access.alignment, copy[mask] & spv::MemoryAccessAlignedMask ? copy[mask + 1] : 1);
    ++access.masks;
  }
  if (access.masks == 0) access.alignment = 1;
  return access;
}

/// With a zero at its end.
Words literal(std::string_view text) {
  Words words(text.size() / sizeof(uint32_t) + 1);
  text.copy(reinterpret_cast<char*>(words.data()), text.size());
  return words;
}

bool isNeedless(const Instruction& instruction) {
  switch (instruction.opcode) {
  case spv::OpDecorateString:
  case spv::OpMemberDecorateString: return true;
  case spv::OpCapability: return instruction[0] == spv::CapabilityShaderClockKHR;
  case spv::OpExtension: return std::ranges::equal(instruction.operands, literal("SPV_KHR_shader_clock"));
  default: return false;
  }
}

class Lowering {
public:
  Words run(std::span<const uint32_t> module) {
    bound_ = module[boundWord];
    Words start(module.begin(), module.begin() + spirvHeaderWords);
    bool isInFunctions = false;
    bool hasLongs = false;
    for (auto rest = module.subspan(spirvHeaderWords); !rest.empty();) {
      auto words = rest.first(rest.front() >> spv::WordCountShift);
      rest = rest.subspan(words.size());
      Instruction instruction{static_cast<spv::Op>(words.front() & spv::OpCodeMask), words.subspan(1)};
      isInFunctions |= instruction.opcode == spv::OpFunction;
      hasLongs |= instruction.opcode == spv::OpCapability && instruction[0] == spv::CapabilityInt64;
      note(instruction);
      if (isNeedless(instruction)) continue;
      size_t before = code_.size();
      if (isInFunctions && lower(instruction)) continue;
      code_.resize(before);
      Words& section = isInFunctions ? code_ : declarations_;
      section.insert(section.end(), words.begin(), words.end());
    }
    start[boundWord] = bound_;
    if (long_ && !hasLongs) append(start, spv::OpCapability, {spv::CapabilityInt64});
    if (!imports_.empty()) append(start, spv::OpCapability, {spv::CapabilityLinkage});
    for (const Words* section : {&declarations_, &imports_, &code_})
      start.insert(start.end(), section->begin(), section->end());
    return start;
  }

private:
  void note(const Instruction& instruction) {
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
    if (hasResult) definitions_.emplace(instruction[hasType], instruction);
    if (instruction.opcode == spv::OpTypeInt && instruction[1] == 64) long_ = instruction[0];
  }

  Instruction definition(Id id) const {
    auto found = definitions_.find(id);
    return found == definitions_.end() ? Instruction{} : found->second;
  }
  Id typeOf(Id value) const { return definition(value)[0]; }
  bool isPointer(Id value) const { return definition(typeOf(value)).opcode == spv::OpTypePointer; }

  /// False if the instruction is to stay.
  bool lower(const Instruction& old) {
    switch (old.opcode) {
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
      append(code_, old.opcode == spv::OpPtrEqual ? spv::OpIEqual : spv::OpINotEqual,
             {old[0], old[1], address(old[2]), address(old[3])});
      return true;
    case spv::OpPtrDiff:
      if (!isPointer(old[2])) return false;
      narrow(old, add(spv::OpSDiv, longType(), distance(old[2], old[3]), pointeeBytes(old[2])));
      return true;
    case spv::OpSizeOf:
      if (!isPointer(old[2])) return false;
      narrow(old, pointeeBytes(old[2]));
      return true;
    case spv::OpCopyMemory:
      if (!isPointer(old[0])) return false;
      copyMemory(old, pointeeBytes(old[0]), accessFrom(old, 2));
      return true;
    case spv::OpCopyMemorySized:
      if (accessFrom(old, 3).masks < 2) return false;
      copyMemory(old, old[2], accessFrom(old, 3));
      return true;
    case spv::OpCopyLogical:
      limit_ = code_.size() + mostWords;
      return copyLogically(old[0], old[1], typeOf(old[2]), old[2], 0);
    case spv::OpCompositeConstruct: return construct(old);
    case spv::OpReadClockKHR:
      append(code_, spv::OpFunctionCall, {old[0], old[1], clockFor(old[0], definition(old[2])[2])});
      return true;
    default: return false;
    }
  }

  template <class... Operands>
  Id add(spv::Op opcode, Id type, Operands... operands) {
    append(code_, opcode, {type, bound_, operands...});
    return bound_++;
  }

  Id longType() {
    if (!long_) append(declarations_, spv::OpTypeInt, {long_ = bound_++, 64, 0});
    return long_;
  }

  /// Imports OpenCL C's function.
  Id clockFor(Id type, uint32_t scope) {
    std::string name = std::string("clock_read_") +
                       (definition(type).opcode == spv::OpTypeVector ? "hilo_" : "") +
                       (scope == spv::ScopeSubgroup    ? "sub_group"
                        : scope == spv::ScopeWorkgroup ? "work_group"
                                                       : "device");
    auto [known, isNew] = clocks_.try_emplace(name, bound_);
    if (!isNew) return known->second;
    Id function = bound_++;
    Words linkage = literal("_Z" + std::to_string(name.size()) + name + 'v');
    linkage.insert(linkage.begin(),
                   {static_cast<uint32_t>(linkage.size() + 4) << spv::WordCountShift | spv::OpDecorate,
                    function, spv::DecorationLinkageAttributes});
    linkage.push_back(spv::LinkageTypeImport);
    declarations_.insert(declarations_.end(), linkage.begin(), linkage.end());
    append(declarations_, spv::OpTypeFunction, {bound_, type});
    append(imports_, spv::OpFunction, {type, function, spv::FunctionControlMaskNone, bound_++});
    append(imports_, spv::OpFunctionEnd, {});
    return function;
  }

  Id address(Id pointer) { return add(spv::OpConvertPtrToU, longType(), pointer); }
  Id distance(Id to, Id from) {
    Id end = address(to);
    return add(spv::OpISub, longType(), end, address(from));
  }

  /// Leaves the layout to LLVM, which folds this to a constant.
  Id pointeeBytes(Id pointer) {
    if (!one_) append(declarations_, spv::OpConstant, {longType(), one_ = bound_++, 1, 0});
    Id null = bound_++;
    append(declarations_, spv::OpConstantNull, {typeOf(pointer), null});
    return distance(add(spv::OpPtrAccessChain, typeOf(pointer), null, one_), null);
  }

  /// Gives a 64-bit integer the type and id of the result of `old`.
  void narrow(const Instruction& old, Id value) {
    append(code_, definition(old[0])[1] == 64 ? spv::OpCopyObject : spv::OpSConvert, {old[0], old[1], value});
  }

  void copyMemory(const Instruction& old, Id bytes, Access access) {
    uint32_t mask = access.isVolatile ? spv::MemoryAccessVolatileMask | spv::MemoryAccessAlignedMask
                                      : spv::MemoryAccessAlignedMask;
    append(code_, spv::OpCopyMemorySized, {old[0], old[1], bytes, mask, access.alignment});
  }

  void compose(Id type, Id result, const Words& members) {
    Id whole = members.empty() ? result : bound_++;
    append(code_, spv::OpUndef, {type, whole});
    for (uint32_t index = 0; index < members.size(); ++index) {
      Id next = index + 1 == members.size() ? result : bound_++;
      append(code_, spv::OpCompositeInsert, {type, next, members[index], whole, index});
      whole = next;
    }
  }

  bool construct(const Instruction& old) {
    Instruction type = definition(old[0]);
    bool isVector = type.opcode == spv::OpTypeVector;
    if (old.operands.size() < 2 ||
        (!isVector && type.opcode != spv::OpTypeArray && type.opcode != spv::OpTypeStruct))
      return false;
    Words members;
    for (Id member : old.operands.subspan(2)) {
      Instruction part = definition(typeOf(member));
      if (!isVector || part.opcode != spv::OpTypeVector) {
        members.push_back(member);
        continue;
      }
      if (members.size() + part[2] > std::min(type[2], 16U)) return false;
      for (uint32_t index = 0; index < part[2]; ++index)
        members.push_back(add(spv::OpCompositeExtract, part[1], member, index));
    }
    compose(old[0], old[1], members);
    return true;
  }

  /// Member by member, since one of the types may be packed.
  bool copyLogically(Id type, Id result, Id sourceType, Id source, unsigned depth) {
    Instruction to = definition(type);
    Instruction from = definition(sourceType);
    bool isArray = to.opcode == spv::OpTypeArray;
    Instruction length = definition(to[2]);
    if (to.opcode != from.opcode || to.operands.empty() || depth > deepestNesting) return false;
    if (isArray ? length.opcode != spv::OpConstant && length.opcode != spv::OpSpecConstant
                : to.opcode != spv::OpTypeStruct)
      return false;
    Words members;
    for (uint32_t index = 0; index < (isArray ? length[2] : to.operands.size() - 1); ++index) {
      if (code_.size() > limit_) return false;
      size_t operand = isArray ? 1 : 1 + index;
      Id member = add(spv::OpCompositeExtract, from[operand], source, index);
      members.push_back(from[operand] == to[operand] ? member : bound_++);
      if (members.back() != member &&
          !copyLogically(to[operand], members.back(), from[operand], member, depth + 1))
        return false;
    }
    compose(type, result, members);
    return true;
  }

  std::unordered_map<Id, Instruction> definitions_;
  std::unordered_map<std::string, Id> clocks_;
  /// All that comes before the first function, the functions that are added, and the rest.
  Words declarations_;
  Words imports_;
  Words code_;
  size_t limit_ = 0;
  Id bound_ = 0;
  Id long_ = 0;
  Id one_ = 0;
};

} // namespace

std::vector<uint32_t> lowerSpirv(std::span<const uint32_t> module) { return Lowering().run(module); }

} // namespace weft::image
