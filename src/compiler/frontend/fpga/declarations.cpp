#include "compiler/frontend/fpga/declarations.h"

#include "compiler/common/source_names.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

/// Clang has declared `declared`, with a type of the right size.
void defineChannel(GlobalVariable& declared, const Declarations::Channel& channel) {
  Module& module = *declared.getParent();
  Type* bytes = ArrayType::get(Type::getInt8Ty(module.getContext()),
                               module.getDataLayout().getTypeAllocSize(declared.getValueType()));
  declared.replaceInitializer(Constant::getNullValue(bytes));
  declared.setConstant(true);
  // Objects that include one header share its channels.
  declared.setLinkage(channel.isStatic ? GlobalValue::InternalLinkage : GlobalValue::WeakODRLinkage);
  markChannel(declared, channel);
}

void markKernel(Function& function, const Declarations::Kernel& kernel) {
  for (const auto& [name, value] : kernel.attributes) function.addFnAttr(name, value);
  for (auto [index, mark] : kernel.pipeMarks)
    function.addParamAttr(index, Attribute::get(function.getContext(), mark));
  for (auto [index, bytes] : kernel.localBytes)
    function.addParamAttr(index,
                          Attribute::get(function.getContext(), localBytesAttribute, std::to_string(bytes)));
}

/// Variables of one function that have one name get the attributes of them all.
void markMemories(Module& module, const Declarations& declarations) {
  LLVMContext& context = module.getContext();
  auto mark = [&](auto& variable, const std::string& owner, StringRef name) {
    auto found = declarations.memories.find({owner.substr(0, owner.find('(')), name.str()});
    if (found == declarations.memories.end()) return;
    SmallVector<Metadata*> attributes;
    for (const auto& [attribute, numbers] : found->second) {
      SmallVector<Metadata*> fields{MDString::get(context, attribute)};
      for (uint32_t number : numbers)
        fields.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number)));
      attributes.push_back(MDNode::get(context, fields));
    }
    variable.setMetadata(memoryTag, MDNode::get(context, attributes));
  };
  for (GlobalVariable& variable : module.globals())
    mark(variable, variable.getName().split('.').first.str(), sourceNameOf(variable));
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    std::string owner = sourceNameOf(function);
    for (Instruction& variable : function.getEntryBlock())
      if (isa<AllocaInst>(variable)) mark(variable, owner, variable.getName());
  }
}

/// The identifier `loop`, with a property for each of `pragmas` that stands before that loop.
MDNode* addPragmas(MDNode& loop, ArrayRef<Declarations::LoopPragma> pragmas) {
  auto* start = loop.getNumOperands() > 1 ? dyn_cast<DILocation>(loop.getOperand(1)) : nullptr;
  if (!start) return &loop;
  LLVMContext& context = loop.getContext();
  SmallVector<Metadata*> operands(loop.operands());
  for (const Declarations::LoopPragma& pragma : pragmas) {
    if (pragma.line != start->getLine() || pragma.column != start->getColumn() ||
        sys::path::filename(pragma.file) != sys::path::filename(start->getFilename()))
      continue;
    MDNode* property = MDNode::get(context, {MDString::get(context, pragmaPrefix.str() + pragma.name),
                                             MDString::get(context, pragma.arguments)});
    if (!is_contained(operands, property)) operands.push_back(property);
  }
  if (operands.size() == loop.getNumOperands()) return &loop;
  MDNode* marked = MDNode::getDistinct(context, operands);
  marked->replaceOperandWith(0, marked);
  return marked;
}

void markLoops(Module& module, ArrayRef<Declarations::LoopPragma> pragmas) {
  // A loop may have several latches, which must keep sharing an identifier.
  DenseMap<MDNode*, MDNode*> marked;
  for (Function& function : module)
    for (BasicBlock& block : function)
      if (MDNode* loop = block.back().getMetadata(LLVMContext::MD_loop)) {
        MDNode*& replacement = marked[loop];
        if (!replacement) replacement = addPragmas(*loop, pragmas);
        block.back().setMetadata(LLVMContext::MD_loop, replacement);
      }
}

} // namespace

void markModule(Module& module, const Declarations& declarations) {
  for (const auto& [name, channel] : declarations.channels)
    if (GlobalVariable* variable = module.getNamedGlobal(name); variable && channel.isDefined)
      defineChannel(*variable, channel);
  for (const auto& [name, kernel] : declarations.kernels)
    if (Function* function = module.getFunction(name)) markKernel(*function, kernel);
  if (!declarations.memories.empty()) markMemories(module, declarations);
  if (!declarations.loopPragmas.empty()) markLoops(module, declarations.loopPragmas);
}

} // namespace weft::compiler::fpga
