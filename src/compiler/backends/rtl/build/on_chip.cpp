#include "compiler/backends/rtl/build/on_chip.h"

#include "compiler/backends/rtl/lower/calls.h"
#include "compiler/common/address_space.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/source_names.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include <set>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

using fpga::Access;

/// For a `local` argument that names no size, as with aoc.
constexpr uint32_t usualLocalBytes = 16 << 10;
constexpr uint64_t widestWord = 256;
constexpr uint64_t mostBanks = 256;
/// All variables of a kernel get addresses in this range.
constexpr uint64_t firstAddress = uint64_t{1} << 31;
constexpr uint64_t endAddress = uint64_t{1} << 32;

unsigned spaceOf(const Value* pointer) { return pointer->getType()->getPointerAddressSpace(); }

bool isVariable(const Value* object) {
  const auto* global = dyn_cast<GlobalVariable>(object);
  if (global)
    return spaceOf(global) == LocalSpace ||
           (global->isConstant() && global->hasInitializer() && !fpga::channelOf(*global));
  return isa<AllocaInst>(object) ||
         (isa<Argument>(object) && object->getType()->isPointerTy() && spaceOf(object) == LocalSpace);
}

const MDNode* attributesOf(const Value* variable) {
  if (const auto* array = dyn_cast<AllocaInst>(variable)) return array->getMetadata(fpga::memoryTag);
  return isa<GlobalVariable>(variable) ? cast<GlobalVariable>(variable)->getMetadata(fpga::memoryTag)
                                       : nullptr;
}

/// The term is always a multiple of this.
uint64_t stepOf(const Offset::Term& term, const DataLayout& layout) {
  KnownBits known = computeKnownBits(term.index, layout, nullptr, nullptr, nullptr, /*UseInstrInfo=*/false);
  return static_cast<uint64_t>(term.scale) << std::min(known.countMinTrailingZeros(), 16U);
}

/// A power of two that divides the pointer's distance from its variable, whatever its type claims.
uint64_t alignmentOf(const Value* pointer, const DataLayout& layout) {
  uint64_t bits = widestWord;
  SmallPtrSet<const Value*, 8> seen;
  for (SmallVector<const Value*> pending{pointer}; !pending.empty();) {
    Offset offset = offsetOf(pending.pop_back_val(), layout);
    bits |= offset.constant;
    for (const Offset::Term& term : offset.terms) bits |= stepOf(term, layout);
    if (!seen.insert(offset.base).second || isVariable(offset.base) || isa<Constant>(offset.base)) continue;
    if (!isa<PHINode, SelectInst>(offset.base)) return 1;
    append_range(pending,
                 drop_begin(cast<User>(offset.base)->operand_values(), isa<SelectInst>(offset.base)));
  }
  return bits & -bits;
}

} // namespace

Offset offsetOf(const Value* pointer, const DataLayout& layout) {
  Offset offset;
  // A subscript is within its array, unless it only makes a pointer that moves on from there.
  bool movesLater = false;
  for (;; pointer = cast<User>(pointer)->getOperand(0)) {
    if (isa<AddrSpaceCastOperator>(pointer)) continue;
    const auto* step = dyn_cast<GEPOperator>(pointer);
    if (!step || step->getType()->isVectorTy()) break;
    Type* outer = nullptr;
    for (auto level = gep_type_begin(step); level != gep_type_end(step);
         outer = level.getIndexedType(), ++level) {
      const auto* known = dyn_cast<ConstantInt>(level.getOperand());
      if (StructType* record = level.getStructTypeOrNull()) {
        offset.constant +=
            static_cast<int64_t>(layout.getStructLayout(record)->getElementOffset(known->getZExtValue()));
        continue;
      }
      auto scale = static_cast<int64_t>(level.getSequentialElementStride(layout));
      if (known)
        offset.constant += known->getSExtValue() * scale;
      else if (scale)
        offset.terms.push_back(
            {level.getOperand(), scale,
             outer && outer->isArrayTy() && !movesLater ? outer->getArrayNumElements() : 0});
    }
    movesLater |= step->getNumIndices() != 0 &&
                  !(isa<Constant>(step->getOperand(1)) && cast<Constant>(step->getOperand(1))->isNullValue());
  }
  offset.base = pointer;
  return offset;
}

unsigned bytesOf(const Access& access) {
  const Instruction& instruction = *access.instruction;
  return instruction.getDataLayout().getTypeStoreSize(isa<LoadInst, StoreInst>(instruction)
                                                          ? getLoadStoreType(&instruction)
                                                          : instruction.getOperand(1)->getType());
}

class Planner {
public:
  Planner(const Function& kernel, const DenseMap<const Access*, unsigned>& units, OnChipMemories& result,
          KernelHardware& hardware)
      : layout(kernel.getDataLayout()), units(units), result(result), hardware(hardware) {
    for (const Argument& argument : kernel.args()) {
      if (!isVariable(&argument)) continue;
      uint32_t& bytes = hardware.localBytes[argument.getArgNo()] = usualLocalBytes;
      kernel.getAttributes()
          .getParamAttr(argument.getArgNo(), fpga::localBytesAttribute)
          .getValueAsString()
          .getAsInteger(10, bytes);
      variables.insert(&argument);
    }
    for (const Instruction& instruction : instructions(kernel)) {
      if (isVariable(&instruction)) variables.insert(&instruction);
      for (const Value* operand : instruction.operand_values()) findVariables(operand);
    }
    for (const Value* variable : variables) sharing.insert(variable);
  }

  Error run(ArrayRef<Access> accesses) {
    SmallVector<std::pair<const Access*, const Value*>> found;
    for (const Access& access : accesses) {
      Expected<const Value*> variable = findVariable(access);
      if (!variable) return variable.takeError();
      if (*variable) found.emplace_back(&access, *variable);
    }
    MapVector<const Value*, Group> groups;
    for (const Value* variable : variables)
      groups[sharing.getLeaderValue(variable)].variables.push_back(variable);
    for (auto [access, variable] : found) groups[sharing.getLeaderValue(variable)].accesses.push_back(access);
    for (Group& group : make_second_range(groups))
      if (Error error = layOut(group)) return error;
    return Error::success();
  }

private:
  /// Variables that one access may reach share a memory.
  struct Group {
    SmallVector<const Value*, 1> variables;
    std::vector<const Access*> accesses;
    uint64_t address = 0;
    MemoryBanking banking;
  };

  void findVariables(const Value* operand) {
    if (isa<GlobalVariable>(operand) && isVariable(operand)) variables.insert(operand);
    if (isa<ConstantExpr, ConstantAggregate>(operand))
      for (const Value* inner : cast<User>(operand)->operand_values()) findVariables(inner);
  }

  uint64_t sizeOf(const Value* variable) const {
    if (const auto* argument = dyn_cast<Argument>(variable))
      return hardware.localBytes.at(argument->getArgNo());
    if (const auto* array = dyn_cast<AllocaInst>(variable)) return *array->getAllocationSize(layout);
    return layout.getTypeAllocSize(cast<GlobalVariable>(variable)->getValueType());
  }

  /// Null for a buffer.
  Expected<const Value*> findVariable(const Access& access) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointerOf(access), objects, nullptr, 0);
    SmallVector<const Value*> reached;
    bool reachesBuffer = false;
    for (const Value* object : objects) {
      unsigned space = spaceOf(object);
      auto isInSpace = [&](const Value* variable) {
        return space == GenericSpace || spaceOf(variable) == space;
      };
      if (isVariable(object)) {
        reached.push_back(object);
      } else if (isa<GlobalVariable>(object)) {
        return refuse(*access.instruction, "the variable '" + sourceNameOf(*object) + "' at program scope");
      } else if (!isa<ConstantPointerNull, UndefValue>(object)) {
        if (!isa<Argument>(object)) copy_if(variables, std::back_inserter(reached), isInSpace);
        reachesBuffer |= any_of(access.instruction->getFunction()->args(), [&](const Argument& argument) {
          return argument.getType()->isPointerTy() && !isVariable(&argument) && isInSpace(&argument);
        });
      }
    }
    if (reached.empty()) return nullptr;
    if (reachesBuffer)
      return refuse(*access.instruction, "a pointer that may lead to a buffer or to on-chip memory");
    for (const Value* variable : reached) sharing.unionSets(reached.front(), variable);
    return reached.front();
  }

  Error layOut(Group& group) {
    uint64_t bytes = 0;
    SmallVector<uint64_t> starts;
    for (const Value* variable : group.variables) {
      starts.push_back(alignTo(bytes, widestWord));
      bytes = starts.back() + std::max<uint64_t>(sizeOf(variable), 1);
    }
    // A pointer past the end is not one into the next.
    uint64_t span = std::max(NextPowerOf2(bytes), widestWord * mostBanks);
    group.address = alignTo(freeAddress, span);
    freeAddress = group.address + span;
    for (auto [variable, start] : zip(group.variables, starts))
      result.addresses[variable] = group.address + start;
    if (group.accesses.empty()) return Error::success();
    if (freeAddress > endAddress)
      return refuse(*group.accesses.front()->instruction, "so much on-chip memory");

    for (const Access* access : group.accesses) {
      Offset offset = offsetOf(pointerOf(*access), layout);
      if (isVariable(offset.base))
        offset.constant += static_cast<int64_t>(result.addressOf(offset.base) - group.address);
      else
        offset.terms.push_back({offset.base, 1, 0});
      result.placements[access] = {0, std::move(offset)};
    }
    group.banking.name = sourceNameOf(*group.variables.front());
    size_t firstBank = hardware.banks.size();
    bool isTable = all_of(group.variables, [](const Value* variable) {
      return isa<GlobalVariable>(variable) && spaceOf(variable) != LocalSpace;
    });
    if (isTable || !split(group, group.accesses, bytes)) addMemory(group, group.accesses, bytes, false);
    group.banking.firstBank = firstBank;
    group.banking.banks = hardware.banks.size() - firstBank;
    hardware.memories.push_back(group.banking);
    return isTable ? fillTable(group) : Error::success();
  }

  Offset& offsetIn(const Access* access) { return result.placements[access].offset; }

  /// The bytes within each row of this length that the access may touch, if they do not cross rows.
  std::optional<std::pair<int64_t, int64_t>> columnsOf(const Access* access, int64_t row) {
    const Offset& offset = offsetIn(access);
    int64_t begin = mod(offset.constant, row);
    int64_t end = begin + bytesOf(*access);
    for (const Offset::Term& term : offset.terms) {
      if (term.scale % row == 0) continue;
      if (!term.bound || term.scale < 0) return std::nullopt;
      end += term.scale * static_cast<int64_t>(term.bound - 1);
    }
    return end <= row ? std::optional(std::pair(begin, end)) : std::nullopt;
  }

  /// Makes several memories of one in which a subscript is always a constant.
  bool split(Group& group, ArrayRef<const Access*> accesses, uint64_t bytes) {
    std::set<int64_t, std::greater<>> rows{static_cast<int64_t>(bytes)};
    for (const Access* access : accesses)
      for (const Offset::Term& term : offsetIn(access).terms)
        if (term.scale > 1 && static_cast<uint64_t>(term.scale) < bytes) rows.insert(term.scale);
    return any_of(rows, [&](int64_t row) { return splitRows(group, accesses, bytes, row); });
  }

  bool splitRows(Group& group, ArrayRef<const Access*> accesses, uint64_t bytes, int64_t row) {
    struct Part {
      int64_t begin, end;
      std::vector<const Access*> accesses;
    };
    std::vector<std::pair<std::pair<int64_t, int64_t>, const Access*>> spans;
    for (const Access* access : accesses) {
      auto columns = columnsOf(access, row);
      if (!columns) return false;
      spans.emplace_back(*columns, access);
    }
    sort(spans);
    std::vector<Part> parts;
    for (auto [columns, access] : spans) {
      if (parts.empty() || columns.first >= parts.back().end) parts.push_back({columns.first, 0, {}});
      parts.back().end = std::max(parts.back().end, columns.second);
      parts.back().accesses.push_back(access);
    }
    if (parts.size() < 2) return false;
    for (const Part& part : parts) {
      int64_t length = part.end - part.begin;
      for (const Access* access : part.accesses) {
        Offset& offset = offsetIn(access);
        offset.constant =
            divideFloorSigned(offset.constant, row) * length + mod(offset.constant, row) - part.begin;
        for (Offset::Term& term : offset.terms)
          if (term.scale % row == 0) term.scale = term.scale / row * length;
      }
      uint64_t own = divideCeil(bytes, row) * length;
      if (!split(group, part.accesses, own)) addMemory(group, part.accesses, own, true);
    }
    return true;
  }

  uint64_t wordBytesOf(ArrayRef<const Access*> accesses) {
    uint64_t bits = widestWord;
    for (const Access* access : accesses) {
      const Offset& offset = offsetIn(access);
      bits |= offset.constant | bytesOf(*access);
      for (const Offset::Term& term : offset.terms)
        bits |= term.index->getType()->isPointerTy() ? alignmentOf(term.index, layout) : stepOf(term, layout);
    }
    return bits & -bits;
  }

  /// Enough that the stores of one iteration which lie a constant distance apart need no bank twice.
  uint64_t banksFor(ArrayRef<const Access*> accesses, const Memory& memory) {
    std::map<std::pair<unsigned, unsigned>, std::pair<int64_t, int64_t>> spans;
    uint64_t widest = 0;
    for (const Access* access : accesses) {
      uint64_t bytes = bytesOf(*access);
      // What is loaded whole from a part may be stored there in pieces, which are never merged.
      widest = std::max(widest, access->isStore || memory.isPart ? bytes : 0);
      if (!access->isStore || memory.isPart) continue;
      // Those that are not neighbours gain only if their banks are known.
      bool hasKnownBanks = access->address.terms.size() == 1;
      auto key = hasKnownBanks ? std::pair(access->stage, 0U) : std::pair(UINT_MAX, units.lookup(access));
      auto& [begin, end] = spans.try_emplace(key, access->begin(), access->begin()).first->second;
      begin = std::min(begin, access->begin());
      end = std::max<int64_t>(end, access->begin() + static_cast<int64_t>(bytes));
      widest = std::max<uint64_t>(widest, end - begin);
    }
    return divideCeil(widest, memory.wordBytes);
  }

  void addMemory(Group& group, ArrayRef<const Access*> accesses, uint64_t bytes, bool isPart) {
    const MDNode* attributes = isPart ? nullptr : attributesOf(group.variables.front());
    Memory memory{bytes, static_cast<unsigned>(wordBytesOf(accesses)),
                  static_cast<unsigned>(hardware.banks.size()), 1, isPart};
    uint64_t bankBytes =
        std::max<uint64_t>(fpga::memoryAttribute(attributes, "bankwidth").value_or(0), memory.wordBytes);
    uint64_t asked =
        fpga::memoryAttribute(attributes, "numbanks").value_or(1) * (bankBytes / memory.wordBytes);
    uint64_t words = divideCeil(bytes, memory.wordBytes);
    memory.banks = PowerOf2Ceil(
        std::clamp<uint64_t>(std::max(asked, banksFor(accesses, memory)), 1, std::min(mostBanks, words)));
    for (const Access* access : accesses) result.placements[access].memory = result.memories.size();
    result.memories.push_back(memory);
    hardware.banks.resize(hardware.banks.size() + memory.banks,
                          {group.banking.name, memory.wordBytes * 8, divideCeil(words, memory.banks), {}});
    group.banking.wordBits = std::max(group.banking.wordBits, memory.wordBytes * 8);
    group.banking.rows = std::max(group.banking.rows, hardware.banks.back().rows);
  }

  Error fillTable(const Group& group) {
    const Memory& memory = result.memories.back();
    MutableArrayRef<Bank> banks = MutableArrayRef(hardware.banks).take_back(memory.banks);
    for (Bank& bank : banks) bank.contents.assign(bank.rows, APInt(bank.wordBits, 0));
    Type* byte = Type::getInt8Ty(group.variables.front()->getContext());
    for (const Value* variable : group.variables) {
      auto* contents = const_cast<Constant*>(cast<GlobalVariable>(variable)->getInitializer());
      for (uint64_t index : seq(sizeOf(variable))) {
        const Constant* value = ConstantFoldLoadFromConst(contents, byte, APInt(64, index), layout);
        if (!isa_and_present<ConstantInt, UndefValue>(value))
          return refuse(*group.accesses.front()->instruction, "a constant table of pointers");
        uint64_t offset = result.addressOf(variable) - group.address + index;
        uint64_t word = offset / memory.wordBytes;
        if (isa<ConstantInt>(value))
          banks[word % memory.banks].contents[word / memory.banks].insertBits(value->getUniqueInteger(),
                                                                              offset % memory.wordBytes * 8);
      }
    }
    return Error::success();
  }

  const DataLayout& layout;
  const DenseMap<const Access*, unsigned>& units;
  OnChipMemories& result;
  KernelHardware& hardware;
  SetVector<const Value*> variables;
  EquivalenceClasses<const Value*> sharing;
  uint64_t freeAddress = firstAddress;
};

Error OnChipMemories::plan(const Function& kernel, ArrayRef<Access> accesses,
                           const DenseMap<const Access*, unsigned>& units, KernelHardware& hardware) {
  return Planner(kernel, units, *this, hardware).run(accesses);
}

} // namespace weft::compiler::rtl
