#include "profile/machine_code.h"

#include <llvm-c/Target.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::profile {
namespace {

using records::Samples;

/// Two builds of a function differ in the addresses of constants and imports.
constexpr double leastLikeness = 0.8;

class Binary {
public:
  explicit Binary(StringRef bytes) {
    file = expectedToOptional(object::ObjectFile::createELFObjectFile(MemoryBufferRef(bytes, "kernels")))
               .value_or(nullptr);
    if (file) dwarf = DWARFContext::create(*file);
  }

  /// In a shared object, which has no symbols but has unwind tables: addresses and code.
  std::map<uint64_t, StringRef> functions() const {
    std::map<uint64_t, StringRef> found;
    auto frames = file ? expectedToOptional(dwarf->getEHFrame()) : std::nullopt;
    if (!frames) return found;
    for (const dwarf::FrameEntry& entry : (*frames)->entries())
      for (const auto* frame = dyn_cast<dwarf::FDE>(&entry);
           const object::SectionRef& section : file->sections())
        if (uint64_t start = frame ? frame->getInitialLocation() : 0;
            section.isText() && start - section.getAddress() < section.getSize())
          found[start] = contentsOf(section).substr(start - section.getAddress(), frame->getAddressRange());
    return found;
  }

  /// In an object file: where the function that is most like `code` starts.
  std::optional<object::SectionedAddress> find(StringRef code) const {
    std::optional<object::SectionedAddress> best;
    if (!file) return best;
    auto most = static_cast<ptrdiff_t>(leastLikeness * static_cast<double>(code.size()));
    for (object::ELFSymbolRef symbol : cast<object::ELFObjectFileBase>(*file).symbols()) {
      if (symbol.getELFType() != ELF::STT_FUNC || symbol.getSize() != code.size()) continue;
      object::SectionRef section = *cantFail(symbol.getSection());
      uint64_t start = cantFail(symbol.getAddress());
      ptrdiff_t same = count_if(zip(code, contentsOf(section).substr(start)),
                                [](auto pair) { return std::get<0>(pair) == std::get<1>(pair); });
      if (same <= most) continue;
      most = same;
      best = {start, section.getIndex()};
    }
    return best;
  }

  Place placeAt(object::SectionedAddress address) const {
    std::optional<DILineInfo> line = dwarf->getLineInfoForAddress(
        address, {DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, DINameKind::None});
    if (!line || line->Line == 0) return {};
    return {sys::path::remove_leading_dotslash(line->FileName).str(), line->Line, line->Column};
  }

private:
  static StringRef contentsOf(const object::SectionRef& section) {
    return expectedToOptional(section.getContents()).value_or("");
  }

  std::unique_ptr<object::ObjectFile> file;
  std::unique_ptr<DWARFContext> dwarf;
};

class Disassembler {
public:
  explicit Disassembler(const TargetMachine& machine)
      : machine(machine), context(machine.getTargetTriple(), machine.getMCAsmInfo(),
                                  machine.getMCRegisterInfo(), machine.getMCSubtargetInfo()) {
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64Disassembler();
    const Target& target = machine.getTarget();
    decoder.reset(target.createMCDisassembler(*machine.getMCSubtargetInfo(), context));
    printer.reset(target.createMCInstPrinter(machine.getTargetTriple(), 0, *machine.getMCAsmInfo(),
                                             *machine.getMCInstrInfo(), *machine.getMCRegisterInfo()));
    analysis.reset(target.createMCInstrAnalysis(machine.getMCInstrInfo()));
  }

  std::vector<Instruction> read(uint64_t start, StringRef code) const {
    std::vector<Instruction> function;
    DenseSet<uint64_t> targets;
    for (uint64_t offset = 0, size = 0; offset < code.size(); offset += size) {
      MCInst decoded;
      if (!decoder->getInstruction(decoded, size, arrayRefFromStringRef(code.substr(offset)), start + offset,
                                   nulls()))
        break;
      std::string text;
      raw_string_ostream out(text);
      printer->printInst(&decoded, start + offset, "", *machine.getMCSubtargetInfo(), out);
      StringRef words = StringRef(text).trim();
      if (uint64_t target = 0;
          analysis->isBranch(decoded) && analysis->evaluateBranch(decoded, start + offset, size, target)) {
        targets.insert(target);
        text = formatv("{0}.L{1:x-}", words.take_front(words.find_last_of(" \t") + 1), target);
        words = text;
      }
      // x86's `lock` comes as an instruction of its own.
      if (!function.empty() && function.back().text == "lock")
        function.back().text.append(" ").append(words);
      else
        function.push_back({words.str(), {}, start + offset});
      classify(function.back(), decoded);
    }
    for (Instruction& instruction : function)
      instruction.isBranchTarget = targets.contains(instruction.address);
    return function;
  }

private:
  void classify(Instruction& instruction, const MCInst& decoded) const {
    static const Regex stack(R"(\(%rsp|\[sp)");
    static const Regex number(R"(%[xyz]mm|[[:space:]][qds][0-9])");
    static const Regex atomic(R"(^(lock|xchg.*\(|ld(add|set|clr|eor|[su]m)|cas|swp|ld.?xr|st.?xr))");
    static const Regex gather("gather|scatter");
    static const Regex division("^[a-z]*(div|sqrt)");
    const MCInstrDesc& kind = machine.getMCInstrInfo()->get(decoded.getOpcode());
    bool accesses = (kind.mayLoad() || kind.mayStore()) && !kind.isCall();
    instruction.touchesMemory = accesses && !stack.match(instruction.text);
    instruction.spills = accesses && !instruction.touchesMemory && number.match(instruction.text);
    instruction.isAtomic = atomic.match(instruction.text);
    instruction.isGather = gather.match(instruction.text);
    instruction.isDivision = division.match(instruction.text);
    instruction.isCall = kind.isCall();
  }

  const TargetMachine& machine;
  MCContext context;
  std::unique_ptr<MCDisassembler> decoder;
  std::unique_ptr<MCInstPrinter> printer;
  std::unique_ptr<MCInstrAnalysis> analysis;
};

/// An instruction that the optimiser has made of several has no line, and most likely serves the next.
void lendLines(MutableArrayRef<Instruction> function) {
  for (size_t index = function.size() - 1; index-- > 0;)
    if (const Instruction& next = function[index + 1];
        function[index].place.line == 0 && !next.isBranchTarget)
      function[index].place = {next.place.file, next.place.line};
}

/// An interrupt comes when an instruction has ended, and so shows the one after that which took the time.
Instruction& culpritOf(MutableArrayRef<Instruction> function, uint64_t address) {
  Instruction* shown =
      std::prev(std::ranges::upper_bound(function, address, std::less(), &Instruction::address));
  if (shown == function.begin()) return *shown;
  StringRef before = getToken(shown[-1].text).first;
  bool fallsThrough = !is_contained({"jmp", "retq", "b", "ret"}, before) && !before.starts_with("nop");
  // A gather is interrupted part of the way, and a page fault ends at the access that raised it.
  bool isUnfinished = (shown->isGather && !shown[-1].isGather) ||
                      (shown->touchesMemory && shown->isBranchTarget && !shown[-1].touchesMemory);
  return fallsThrough && !isUnfinished ? shown[-1] : *shown;
}

} // namespace

std::vector<Instruction> readMachineCode(StringRef library, StringRef object,
                                         const records::Filled<Samples>& samples,
                                         const TargetMachine& machine) {
  std::multimap<uint64_t, double> times;
  double total = 0;
  for (uint64_t slot : ArrayRef(samples.figures).drop_front(Samples::FirstSlot))
    if (slot != 0)
      total += times.emplace(slot >> 32 & ~Samples::calledBit, static_cast<uint32_t>(slot))->second;
  Binary ran(library);
  Binary rebuilt(object);
  Disassembler disassembler(machine);
  std::vector<Instruction> all;
  for (auto [start, code] : ran.functions()) {
    auto own = make_range(times.lower_bound(start), times.lower_bound(start + code.size()));
    std::vector<Instruction> function =
        own.empty() ? std::vector<Instruction>() : disassembler.read(start, code);
    if (function.empty()) continue;
    function.front().isBranchTarget = true;
    if (std::optional<object::SectionedAddress> twin = rebuilt.find(code))
      for (Instruction& instruction : function)
        instruction.place =
            rebuilt.placeAt({twin->Address + instruction.address - start, twin->SectionIndex});
    lendLines(function);
    for (auto [address, time] : own) culpritOf(function, address).share += time / total;
    append_range(all, function);
  }
  return all;
}

} // namespace weft::profile
