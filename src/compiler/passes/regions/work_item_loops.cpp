#include "compiler/passes/regions/work_item_loops.h"

#include "abi/cpu.h"
#include "compiler/analysis/routines.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

enum EntryParam : unsigned { Arguments, LaunchInfo, Range, LocalMemory, Workspace };

using Coordinates = std::array<Value*, dimensionCount>;

/// `site`, and the sites that it was inlined through, as calls of their own.
DILocation* copyCallSite(DILocation* site, DenseMap<DILocation*, DILocation*>& copies) {
  if (!site) return nullptr;
  if (DILocation* known = copies.lookup(site)) return known;
  DILocation* outer = copyCallSite(site->getInlinedAt(), copies);
  return copies[site] = DILocation::getDistinct(site->getContext(), site->getLine(), site->getColumn(),
                                                site->getScope(), outer);
}

/// gdb puts a line's breakpoint at one address in each inlined call. So every copy of a body must pass for a
/// call of its own, or the breakpoint may lie only in a copy that does not run.
void separateForDebuggers(Function& body) {
  DenseMap<DILocation*, DILocation*> copies;
  for (Instruction& instruction : instructions(body))
    if (DILocation* where = instruction.getDebugLoc(); where && where->getInlinedAt())
      instruction.setDebugLoc(DILocation::get(body.getContext(), where->getLine(), where->getColumn(),
                                              where->getScope(),
                                              copyCallSite(where->getInlinedAt(), copies)));
}

class EntryBuilder {
public:
  explicit EntryBuilder(const Kernel& kernel)
      : kernel(kernel), rows(kernel.schedule), model(*kernel.regions.front().function),
        builder(model.getContext()), parameters(model.arg_size()) {
    for (unsigned dimension = dimensionCount; dimension-- > 0;)
      if (dimension != rows.dimension) outerDimensions.push_back(dimension);
  }

  Function* build() {
    declare();
    loadLaunch();
    loadArguments();
    if (rows.fusesGroups)
      runFusedRows();
    else
      runGroups();
    builder.CreateRetVoid();
    for (CallInst* call : calls) {
      separateForDebuggers(*call->getCalledFunction());
      InlineFunctionInfo information;
      [[maybe_unused]] InlineResult result = InlineFunction(*call, information, false, nullptr, false);
      assert(result.isSuccess());
    }
    return entry;
  }

private:
  Value*& parameter(Param param, unsigned offset = 0) { return parameters[indexOf(param, offset)]; }

  void declare() {
    Type* pointer = builder.getPtrTy();
    auto* type = FunctionType::get(builder.getVoidTy(),
                                   {pointer, pointer, pointer, builder.getPtrTy(LocalSpace), pointer}, false);
    entry = Function::Create(type, GlobalValue::ExternalLinkage, abi::entryPrefix + kernel.info.name,
                             model.getParent());
    entry->addFnAttrs(AttrBuilder(model.getContext(), model.getAttributes().getFnAttrs()));
    entry->setSubprogram(kernel.subprogram);
    for (Argument& argument : entry->args()) argument.addAttr(Attribute::NoAlias);
    for (unsigned aligned : {Arguments, LocalMemory, Workspace})
      entry->addParamAttr(aligned, Attribute::getWithAlignment(model.getContext(), Align(abi::maxAlignment)));
    builder.SetInsertPoint(BasicBlock::Create(model.getContext(), "entry", entry));
  }

  Value* field(EntryParam block, size_t offset) {
    return builder.CreateInBoundsPtrAdd(entry->getArg(block), builder.getInt64(offset));
  }

  /// Loads a number from `least` to `most`.
  Value* loadNumber(EntryParam block, size_t offset, uint64_t least, uint64_t most) {
    LoadInst* load = builder.CreateLoad(builder.getInt64Ty(), field(block, offset));
    load->setMetadata(LLVMContext::MD_range,
                      MDBuilder(model.getContext()).createRange(APInt(64, least), APInt(64, most + 1)));
    return load;
  }

  void loadLaunch() {
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
      size_t at = dimension * sizeof(uint64_t);
      uint32_t known = kernel.localSize[dimension];
      parameter(Param::GlobalOffset, dimension) =
          loadNumber(LaunchInfo, offsetof(abi::Launch, globalOffset) + at, 0, kernel.idLimit);
      parameter(Param::GlobalSize, dimension) =
          loadNumber(LaunchInfo, offsetof(abi::Launch, globalSize) + at, 1, kernel.idLimit);
      parameter(Param::GroupCount, dimension) =
          loadNumber(LaunchInfo, offsetof(abi::Launch, groupCount) + at, 1, kernel.idLimit);
      parameter(Param::EnqueuedLocalSize, dimension) =
          known ? builder.getInt64(known)
                : loadNumber(LaunchInfo, offsetof(abi::Launch, enqueuedLocalSize) + at, 1,
                             abi::maxWorkGroupSize);
      parameter(Param::LocalSize, dimension) =
          kernel.hasUniformGroups ? parameter(Param::EnqueuedLocalSize, dimension)
                                  : loadNumber(Range, offsetof(abi::GroupRange, localSize) + at, 1,
                                               known ? known : abi::maxWorkGroupSize);
      firstGroup[dimension] = loadNumber(Range, offsetof(abi::GroupRange, begin) + at, 0, kernel.idLimit);
      endGroup[dimension] = loadNumber(Range, offsetof(abi::GroupRange, end) + at, 1, kernel.idLimit);
    }
    parameter(Param::WorkDim) = loadNumber(LaunchInfo, offsetof(abi::Launch, dimensions), 1, dimensionCount);
    parameter(Param::Item) = parameter(Param::Lane) = builder.getInt64(0);
    parameter(Param::LaneCount) = parameter(Param::ActiveLanes) = builder.getInt64(1);
    parameter(Param::Host) =
        builder.CreateLoad(builder.getPtrTy(), field(LaunchInfo, offsetof(abi::Launch, host)));
    parameter(Param::Context) = entry->getArg(Workspace);
    for (Param state : {Param::StateIn, Param::StateOut})
      parameter(state) =
          builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), divideCeil(kernel.stateBytes, 8)));
  }

  void loadArguments() {
    unsigned index = indexOf(Param::FirstArgument);
    for (const image::KernelArgument& argument : kernel.info.arguments) {
      Type* type = model.getArg(index)->getType();
      Value* address = field(Arguments, argument.offset);
      if (argument.kind == image::ArgumentKind::Local)
        parameters[index] = builder.CreateInBoundsPtrAdd(entry->getArg(LocalMemory),
                                                         builder.CreateLoad(builder.getInt64Ty(), address));
      else if (argument.kind == image::ArgumentKind::Value && type->isPointerTy())
        parameters[index] = address;
      else
        parameters[index] = builder.CreateLoad(type, address);
      ++index;
    }
    for (uint64_t offset : kernel.localOffsets) parameters[index++] = field(LocalMemory, offset);
  }

  BasicBlock* newBlock(const Twine& name) { return BasicBlock::Create(model.getContext(), name, entry); }

  /// Runs `body` at least once, from `begin` and on to whatever it returns, while that is below `end`.
  void loop(const Twine& name, Value* begin, Value* end, function_ref<Value*(Value*)> body) {
    BasicBlock* before = builder.GetInsertBlock();
    BasicBlock* header = newBlock(name);
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    PHINode* counter = builder.CreatePHI(builder.getInt64Ty(), 2, name);
    counter->addIncoming(begin, before);
    Value* next = body(counter);
    counter->addIncoming(next, builder.GetInsertBlock());
    BasicBlock* after = newBlock(name + ".done");
    builder.CreateCondBr(builder.CreateICmpULT(next, end), header, after);
    builder.SetInsertPoint(after);
  }

  /// Runs `body` at each point of a box in the given dimensions, of which the first is the outermost.
  void nest(const Twine& name, ArrayRef<unsigned> dimensions, const Coordinates& begin,
            const Coordinates& end, Coordinates& point, function_ref<void()> body) {
    if (dimensions.empty()) return body();
    unsigned dimension = dimensions.front();
    loop(name + Twine(dimension), begin[dimension], end[dimension], [&](Value* counter) {
      point[dimension] = counter;
      nest(name, dimensions.drop_front(), begin, end, point, body);
      return plus(counter, 1);
    });
  }

  Value* plus(Value* value, uint64_t amount) { return plus(value, builder.getInt64(amount)); }
  Value* plus(Value* left, Value* right) {
    return builder.CreateAdd(left, right, "", true, kernel.idLimit <= abi::narrowIdLimit);
  }

  Value* groupStart(unsigned dimension, Value* group) {
    return plus(parameter(Param::GlobalOffset, dimension),
                builder.CreateNUWMul(group, parameter(Param::EnqueuedLocalSize, dimension)));
  }

  MDNode* likely() const { return MDBuilder(model.getContext()).createBranchWeights(15, 1); }

  CallInst* call(Function* body) { return calls.emplace_back(builder.CreateCall(body, parameters)); }

  /// Leaves the builder where more than one work-item is `left`, and returns the block that follows either
  /// way.
  BasicBlock* runIfAlone(const Region& region, Value* left) {
    BasicBlock* alone = newBlock("alone");
    BasicBlock* several = newBlock("several");
    BasicBlock* done = newBlock("alone.done");
    builder.CreateCondBr(builder.CreateICmpEQ(left, builder.getInt64(1)), alone, several);
    builder.SetInsertPoint(alone);
    call(region.function);
    builder.CreateBr(done);
    builder.SetInsertPoint(several);
    return done;
  }

  /// Runs a region for the work-items of a row from `first` up to `length`. `setIds` sets the ids of the one
  /// at a position.
  void runRow(const Region& region, Value* first, Value* length, function_ref<void(Value*)> setIds) {
    auto runMasked = [&](Value* position) {
      Value* left = builder.CreateNUWSub(length, position);
      BasicBlock* done = region.schedule.runsLoneItems ? runIfAlone(region, left) : nullptr;
      parameter(Param::ActiveLanes) =
          builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(region.schedule.maskedWidth));
      call(region.masked);
      parameter(Param::ActiveLanes) = builder.getInt64(1);
      if (done) {
        builder.CreateBr(done);
        builder.SetInsertPoint(done);
      }
      return plus(position, region.schedule.maskedWidth);
    };
    loop("items", first, length, [&](Value* position) -> Value* {
      setIds(position);
      if (!region.main) return runMasked(position);
      Value* afterWhole = plus(position, region.schedule.width);
      if (!region.masked) {
        call(region.main);
        return afterWhole;
      }
      BasicBlock* whole = newBlock("whole");
      BasicBlock* part = newBlock("part");
      BasicBlock* done = newBlock("done");

      builder.CreateCondBr(builder.CreateICmpULE(afterWhole, length), whole, part, likely());
      builder.SetInsertPoint(whole);
      builder.CreateCondBr(call(region.main), done, part, likely());
      builder.SetInsertPoint(part);
      Value* afterPart = runMasked(position);
      BasicBlock* partEnd = builder.GetInsertBlock();
      builder.CreateBr(done);
      builder.SetInsertPoint(done);
      PHINode* next = builder.CreatePHI(builder.getInt64Ty(), 2);
      next->addIncoming(afterWhole, whole);
      next->addIncoming(afterPart, partEnd);
      return next;
    });
  }

  /// Runs a region for rows of `length` work-items, at each point of a box in the outer dimensions.
  /// `enterRow` is
  /// called when `row` has changed, before `setIds`.
  void runRows(const Twine& name, const Region& region, const Coordinates& begin, const Coordinates& end,
               Coordinates& row, Value* length, function_ref<void()> enterRow,
               function_ref<void(Value*)> setIds) {
    Value* zero = builder.getInt64(0);
    if (!region.jammed)
      return nest(name, outerDimensions, begin, end, row, [&] {
        enterRow();
        runRow(region, zero, length, setIds);
      });
    unsigned next = rows.nextDimension();
    auto atMost = [&](Value* value, Value* most) {
      return builder.CreateBinaryIntrinsic(Intrinsic::umin, value, most);
    };
    auto runTile = [&](Value* top, Value* position) {
      Value* bottom = plus(top, region.schedule.rows);
      Value* after = plus(position, region.schedule.jammedWidth);
      BasicBlock* whole = newBlock("tile");
      BasicBlock* apart = newBlock("apart");
      BasicBlock* done = newBlock("tile.done");
      builder.CreateCondBr(
          builder.CreateAnd(builder.CreateICmpULE(bottom, end[next]), builder.CreateICmpULE(after, length)),
          whole, apart, likely());
      builder.SetInsertPoint(whole);
      row[next] = top;
      enterRow();
      setIds(position);
      builder.CreateCondBr(call(region.jammed), done, apart, likely());
      builder.SetInsertPoint(apart);
      loop(name + Twine(next), top, atMost(bottom, end[next]), [&](Value* counter) {
        row[next] = counter;
        enterRow();
        runRow(region, position, atMost(after, length), setIds);
        return plus(counter, 1);
      });
      builder.CreateBr(done);
      builder.SetInsertPoint(done);
      return after;
    };
    nest(name, outerDimensions.front(), begin, end, row, [&] {
      loop("band", begin[next], end[next], [&](Value* top) {
        loop("tiles", zero, length, [&](Value* position) { return runTile(top, position); });
        return plus(top, region.schedule.rows);
      });
    });
  }

  void runFusedRows() {
    Coordinates begin;
    Coordinates end;
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
      begin[dimension] = groupStart(dimension, firstGroup[dimension]);
      Value* lastGroup = builder.CreateNUWSub(endGroup[dimension], builder.getInt64(1));
      end[dimension] = plus(groupStart(dimension, lastGroup), parameter(Param::LocalSize, dimension));
    }
    unsigned along = rows.dimension;
    parameter(Param::GroupId, along) = parameter(Param::LocalId, along) = builder.getInt64(0);
    Value* length = builder.CreateNUWSub(end[along], begin[along]);
    Coordinates row;
    auto enterRow = [&] {
      for (unsigned dimension : outerDimensions) {
        Value* position = builder.CreateNUWSub(row[dimension], parameter(Param::GlobalOffset, dimension));
        parameter(Param::GlobalId, dimension) = row[dimension];
        parameter(Param::GroupId, dimension) =
            builder.CreateUDiv(position, parameter(Param::EnqueuedLocalSize, dimension));
        parameter(Param::LocalId, dimension) =
            builder.CreateURem(position, parameter(Param::EnqueuedLocalSize, dimension));
      }
    };
    runRows("row", kernel.regions.front(), begin, end, row, length, enterRow,
            [&](Value* position) { parameter(Param::GlobalId, along) = plus(begin[along], position); });
  }

  void runRegion(const Region& region, const Coordinates& origin) {
    Value* zero = builder.getInt64(0);
    Coordinates size;
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension)
      size[dimension] = parameter(Param::LocalSize, dimension);
    Coordinates local{zero, zero, zero};
    auto setIds = [&](Value* position) {
      local[rows.dimension] = position;
      Value* item = zero;
      for (unsigned dimension : {outerDimensions[0], outerDimensions[1], rows.dimension}) {
        parameter(Param::LocalId, dimension) = local[dimension];
        parameter(Param::GlobalId, dimension) = plus(origin[dimension], local[dimension]);
        item = plus(builder.CreateNUWMul(item, size[dimension]), local[dimension]);
      }
      parameter(Param::Item) = item;
    };
    if (region.schedule.runsOnce) {
      setIds(zero);
      call(region.main);
      return;
    }
    if (kernel.order == ItemOrder::Flat)
      return runRow(region, zero, builder.CreateNUWMul(builder.CreateNUWMul(size[0], size[1]), size[2]),
                    setIds);
    runRows("local", region, {zero, zero, zero}, size, local, size[rows.dimension], [] {}, setIds);
  }

  void runGroups() {
    Coordinates group;
    nest("group", {2, 1, 0}, firstGroup, endGroup, group, [&] {
      Coordinates origin;
      for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
        parameter(Param::GroupId, dimension) = group[dimension];
        origin[dimension] = groupStart(dimension, group[dimension]);
      }
      auto starts = to_vector(map_range(kernel.regions, [&](const Region&) { return newBlock("region"); }));
      BasicBlock* finished = newBlock("finished");
      builder.CreateBr(starts.front());
      for (auto [region, start] : zip(kernel.regions, starts)) {
        builder.SetInsertPoint(start);
        builder.CreateStore(builder.getInt32(0), parameter(Param::StateOut));
        runRegion(region, origin);
        for (const Slot& slot : region.written) {
          auto in = [&](Param state) {
            return builder.CreateInBoundsPtrAdd(parameter(state), builder.getInt64(slot.offset));
          };
          Type* type = slot.type->isIntegerTy(1) ? builder.getInt8Ty() : slot.type;
          builder.CreateAlignedStore(builder.CreateAlignedLoad(type, in(Param::StateOut), Align(8)),
                                     in(Param::StateIn), Align(8));
        }
        SwitchInst* next = builder.CreateSwitch(
            builder.CreateLoad(builder.getInt32Ty(), parameter(Param::StateOut)), finished);
        for (unsigned successor : region.successors)
          next->addCase(builder.getInt32(successor), starts[successor]);
      }
      builder.SetInsertPoint(finished);
    });
  }

  const Kernel& kernel;
  const Schedule& rows;
  /// Any region: all have the same parameters and attributes.
  Function& model;
  IRBuilder<> builder;
  Function* entry = nullptr;
  std::vector<Value*> parameters;
  SmallVector<unsigned, 2> outerDimensions;
  Coordinates firstGroup{};
  Coordinates endGroup{};
  SmallVector<CallInst*> calls;
};

} // namespace

void buildEntryPoint(Kernel& kernel, Lowering& lowering) {
  kernel.function = EntryBuilder(kernel).build();
  lowering.decisions.kernel().symbol = kernel.function->getName();
  image::KernelCode& code = kernel.code;
  for (Region& region : kernel.regions) {
    code.vectorWidth = std::max(
        {code.vectorWidth, region.schedule.width, region.schedule.maskedWidth, region.schedule.jammedWidth});
    code.cpu.jammedRows = std::max(code.cpu.jammedRows, region.schedule.rows);
    region.function = region.main = region.masked = region.jammed = nullptr;
  }
  if (lowering.options.optimise) code.tuning.instructionCount = sizeWithRoutines(*kernel.function);
  code.vectorDimension = kernel.schedule.dimension;
  code.cpu.fusesGroups = kernel.schedule.fusesGroups;
  code.cpu.prefersStrips = kernel.schedule.prefersStrips;
  code.tuning.gainsFromLocalSize = !code.cpu.fusesGroups && !kernel.localSize[0] && kernel.forcedWidth != 1;
}

Argument& workspaceOf(const Function& entry) { return *entry.getArg(Workspace); }

} // namespace weft::compiler
