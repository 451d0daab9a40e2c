#include "compiler/cpu_library.h"

#include "base/limits.h"
#include "base/os/supervisor.h"
#include "compiler/backends/codegen.h"
#include "compiler/backends/cpu/import_table.h"
#include "compiler/backends/cpu/shared_object.h"
#include "compiler/common/context_errors.h"
#include "compiler/divide_kernels.h"
#include "compiler/frontend/read_kernels.h"
#include "compiler/frontend/whole_program.h"
#include "image/variant_policy.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Threading.h>

#include <atomic>
#include <list>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Some kernels, on their way to one object file.
struct Piece {
  std::vector<image::KernelInfo> kernels;
  image::NativeCode code;
  Decisions decisions;
  std::string object;
  std::string failure;
};

struct Part {
  Piece asked;
  Piece distinct;
  bool isDeferred = false;
};

/// Nothing of LLVM's may be shared between threads.
std::unique_ptr<TargetMachine> copyOf(const TargetMachine& model) {
  std::unique_ptr<TargetMachine> machine(model.getTarget().createTargetMachine(
      model.getTargetTriple(), model.getTargetCPU(), model.getTargetFeatureString(), model.Options,
      model.getRelocationModel(), model.getCodeModel(), model.getOptLevel()));
  machine->Options = model.Options;
  return machine;
}

class Builder {
public:
  Builder(const Target& target, const WantedLibrary& wanted, const LowerSettings& settings)
      : target(target), wanted(wanted), settings(settings) {}

  Expected<std::vector<image::NativeCode>> run(Module& module, Decisions& decisions) {
    Division division =
        divideKernels(module, wanted.kernels, !settings.passes.printAfter.empty(), wanted.allowance);
    for (Division::Part& share : division.parts) {
      Part& part = parts.emplace_back();
      part.asked.kernels = std::move(share.kernels);
      part.asked.decisions = Decisions(decisions.isDetailed());
      part.isDeferred = share.isDeferred;
    }
    size_t count = parts.size();
    if (count > 1 || wanted.mayAddDistinct || parts.front().isDeferred) {
      raw_string_ostream out(bitcode);
      // Some passes follow the order of a value's uses, and the code must not depend on the thread.
      WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
    }
    {
      unsigned threads = std::min(hardware_concurrency().compute_thread_count(), limits::buildThreads);
      std::list<Helper> helpers;
      while (helpers.size() + 1 < std::min<size_t>(threads, count))
        helpers.emplace_back([&, machine = std::shared_ptr(copyOf(*target.machine))] { makeRest(*machine); });
      makePart(parts.front(), module, *target.machine);
      makeRest(*target.machine);
    }
    std::vector<image::NativeCode> libraries;
    for (Piece Part::* piece : {&Part::asked, &Part::distinct})
      if (Error error = link(piece, *target.machine, libraries)) return error;
    for (image::KernelCode& code : libraries.front().kernels)
      if (wanted.allowance) code.cpu.effort = division.efforts.lookup(code.name);
    collectDecisions(decisions);
    return libraries;
  }

private:
  void makeRest(TargetMachine& machine) {
    for (size_t index = taken++; index < parts.size(); index = taken++)
      withCopy(parts[index].asked, [&](Module& module) { makePart(parts[index], module, machine); });
  }

  void withCopy(Piece& piece, function_ref<void(Module&)> make) const {
    LLVMContext context;
    ContextErrors errors(context);
    auto names = to_vector(
        map_range(piece.kernels, [](const image::KernelInfo& kernel) { return StringRef(kernel.name); }));
    make(*cantFail(readKernels(bitcode, names, context)));
    succeeds(errors.take(), piece);
  }

  void makePart(Part& part, Module& module, TargetMachine& machine) const {
    part.asked.code.variant = wanted.variant;
    if (part.isDeferred) {
      if (makeQuickly(part.asked, module, machine)) return;
      // Only the optimised code's faults are the program's.
      part.isDeferred = false;
      part.asked = {std::move(part.asked.kernels), {}, Decisions(), {}, {}};
      return withCopy(part.asked, [&](Module& fresh) { makePart(part, fresh, machine); });
    }
    if (!optimise(part.asked, module, machine, settings)) return;
    for (auto [info, code] : zip(part.asked.kernels, part.asked.code.kernels))
      if (wanted.mayAddDistinct && image::hasEagerVariant(code)) part.distinct.kernels.push_back(info);
    std::optional<Helper> helper;
    if (!part.distinct.kernels.empty())
      helper.emplace([&, own = std::shared_ptr(copyOf(machine))] { makeDistinct(part.distinct, *own); });
    generate(part.asked, module, machine);
  }

  bool makeQuickly(Piece& piece, Module& module, const TargetMachine& model) const {
    BuildOptions options = settings.options;
    options.optimise = false;
    std::unique_ptr<TargetMachine> machine = copyOf(model);
    machine->setOptLevel(CodeGenOptLevel::None);
    if (!optimise(piece, module, *machine, {options, settings.passes, false, settings.keepsDebugInfo}))
      return false;
    for (auto [info, code] : zip(piece.kernels, piece.code.kernels)) {
      code.cpu.isDeferred = true;
      // As the optimised code will have it.
      if (!info.requiredSubGroupSize)
        code.subGroupSize =
            settings.options.width ? settings.options.width : target.vectorUnit().registerBits / 32;
    }
    generate(piece, module, *machine);
    return true;
  }

  void makeDistinct(Piece& piece, TargetMachine& machine) const {
    piece.code.variant.distinctBuffers = true;
    // What is printed is about the code that was asked for.
    PassOptions unprinted;
    LowerSettings own{settings.options, unprinted, settings.wantsAlternatives, settings.keepsDebugInfo};
    withCopy(piece, [&](Module& module) {
      if (optimise(piece, module, machine, own)) generate(piece, module, machine);
    });
  }

  bool optimise(Piece& piece, Module& module, TargetMachine& machine, const LowerSettings& own) const {
    if (piece.kernels.size() < wanted.kernels.size()) keepOnly(module, piece.kernels);
    return succeeds(lower(module, {target.kind, &machine, target.features}, piece.kernels, own, piece.code,
                          piece.decisions),
                    piece);
  }

  static void generate(Piece& piece, Module& module, TargetMachine& machine) {
    PrettyStackTraceString stage("Generating machine code");
    shareImportTable(module);
    succeeds(generateCode(module, machine, CodeGenFileType::ObjectFile).moveInto(piece.object), piece);
  }

  static bool succeeds(Error error, Piece& piece) {
    if (error) piece.failure += (piece.failure.empty() ? "" : "\n") + toString(std::move(error));
    return piece.failure.empty();
  }

  /// Adds the library of one piece from each part, unless those are all empty variants.
  Error link(Piece Part::* which, TargetMachine& machine, std::vector<image::NativeCode>& libraries) {
    std::vector<std::string> objects;
    for (Part& part : parts) {
      Piece& piece = part.*which;
      if (!piece.failure.empty()) return createStringError(piece.failure);
      if (piece.object.empty()) continue;
      if (objects.empty()) {
        libraries.push_back(std::move(piece.code));
      } else {
        append_range(libraries.back().kernels, piece.code.kernels);
        append_range(libraries.back().imports, piece.code.imports);
      }
      objects.push_back(std::move(piece.object));
    }
    if (objects.empty()) return Error::success();
    StringMap<size_t> places;
    for (auto [place, kernel] : enumerate(wanted.kernels)) places[kernel.name] = place;
    std::ranges::sort(libraries.back().kernels, {},
                      [&](const image::KernelCode& code) { return places[code.name]; });
    return linkSharedObject(objects, machine, settings.options.debugInfo, libraries.back());
  }

  void collectDecisions(Decisions& all) {
    StringMap<std::pair<Decisions*, size_t>> homes;
    for (Part& part : parts)
      for (auto [index, kernel] : enumerate(part.asked.kernels))
        homes[kernel.name] = {&part.asked.decisions, index};
    for (const image::KernelInfo& kernel : wanted.kernels) {
      auto [home, index] = homes[kernel.name];
      all.takeKernel(*home, index);
    }
  }

  const Target& target;
  const WantedLibrary& wanted;
  const LowerSettings& settings;
  std::string bitcode;
  std::vector<Part> parts;
  /// The first part is the caller's.
  std::atomic<size_t> taken = 1;
};

} // namespace

Expected<std::vector<image::NativeCode>> makeCpuLibraries(Module& module, const Target& target,
                                                          const WantedLibrary& wanted,
                                                          const LowerSettings& settings,
                                                          Decisions& decisions) {
  return Builder(target, wanted, settings).run(module, decisions);
}

} // namespace weft::compiler
