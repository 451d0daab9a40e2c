#include "compiler/frontend/fpga/attributes.h"

#include "compiler/frontend/diagnose.h"

#include <clang/AST/Attr.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace weft::compiler::fpga {
namespace {

constexpr uint64_t maxCopies = 1 << 16;
constexpr uint64_t maxChannelsInArray = 1 << 20;

constexpr ParsedAttrInfo::Spelling gnu(const char* name) { return {ParsedAttr::AS_GNU, name}; }

constexpr ParsedAttrInfo::Spelling spellings[] = {
    gnu("weft_channel"), gnu("weft_blocking"), gnu("depth"), gnu("io"), gnu("autorun"), gnu("task"),
    gnu("max_global_work_dim"), gnu("num_compute_units"), gnu("num_simd_work_items"),
    // The rest only shape hardware. These are for kernels,
    gnu("max_work_group_size"), gnu("uses_global_work_offset"), gnu("scheduler_target_fmax_mhz"),
    gnu("num_share_resources"), gnu("max_share_resources"), gnu("max_unroll_loops"), gnu("stall_enable"),
    gnu("use_stall_enable_clusters"), gnu("stall_free"), gnu("cluster"),
    // these for memories,
    gnu("memory"), gnu("register"), gnu("numbanks"), gnu("bankwidth"), gnu("bank_bits"), gnu("singlepump"),
    gnu("doublepump"), gnu("numreadports"), gnu("numwriteports"), gnu("max_replicates"),
    gnu("simple_dual_port"), gnu("merge"), gnu("private_copies"), gnu("force_pow2_depth"),
    gnu("max_concurrency"), gnu("static_array_reset"),
    // and these for arguments.
    gnu("buffer_location"), gnu("local_mem_size"), gnu("intel_host_accessible")};

bool isKernel(const Decl& declaration) {
  return isa<FunctionDecl>(declaration) && declaration.hasAttr<DeviceKernelAttr>();
}

/// One attribute on one declaration.
struct Use {
  Sema& sema;
  Decl& declaration;
  const ParsedAttr& attribute;

  void fail(const Twine& why) const {
    StringRef name = attribute.getAttrName()->getName().trim('_');
    name.consume_front("weft_");
    diagnose(sema.getDiagnostics(), attribute.getLoc(), "'" + name + "' " + why);
  }

  Expr* argument(unsigned index) const {
    if (attribute.isArgExpr(index)) return attribute.getArgAsExpr(index);
    // Clang leaves a lone identifier unresolved in an attribute that is not its own.
    const IdentifierLoc* name = attribute.getArgAsIdent(index);
    auto* value = dyn_cast_if_present<ValueDecl>(sema.LookupSingleName(
        sema.getCurScope(), name->getIdentifierInfo(), name->getLoc(), Sema::LookupOrdinaryName));
    if (!value) return nullptr;
    return sema.BuildDeclRefExpr(value, value->getType().getNonReferenceType(),
                                 isa<EnumConstantDecl>(value) ? VK_PRValue : VK_LValue, name->getLoc());
  }

  /// The arguments that are constants in this range.
  SmallVector<uint32_t> constants(int64_t least = 0, int64_t most = INT32_MAX) const {
    SmallVector<uint32_t> values;
    for (unsigned index = 0; index < attribute.getNumArgs(); ++index) {
      Expr* expression = argument(index);
      Expr::EvalResult result;
      if (expression && !expression->isValueDependent() && expression->EvaluateAsInt(result, sema.Context) &&
          result.Val.getInt() >= least && result.Val.getInt() <= most)
        values.push_back(result.Val.getInt().getZExtValue());
    }
    return values;
  }

  /// The arguments, or nothing after an error.
  SmallVector<uint32_t> numbers(unsigned maxCount, int64_t least, int64_t most) const {
    SmallVector<uint32_t> values = constants(least, most);
    if (!values.empty() && values.size() == attribute.getNumArgs() && values.size() <= maxCount)
      return values;
    fail("needs " + Twine(maxCount == 1 ? "a constant" : "up to three constants") + " from " + Twine(least) +
         " to " + Twine(most));
    return {};
  }
};

} // namespace

class AttributeReader::State {
public:
  State(bool isForFpga, Declarations& declarations) : isForFpga(isForFpga), declarations(declarations) {}

  void read(const Use& use) {
    StringRef name = use.attribute.getAttrName()->getName().trim('_');
    if (name == "weft_channel") return readChannel(use);
    if (name == "weft_blocking") return readBlocking(use);
    if (name == "depth") return readDepth(use);
    if (name == "io") return readIo(use);
    if (name == "autorun") return readAutorun(use);
    if (name == "task") return setAttribute(use, maxDimensionsAttribute, {0});
    if (name == "max_global_work_dim") return setAttribute(use, maxDimensionsAttribute, use.numbers(1, 0, 3));
    if (name == "num_simd_work_items") return setAttribute(use, simdAttribute, use.numbers(1, 1, maxCopies));
    if (name == "num_compute_units") return readComputeUnits(use);
    if (auto* pipe = dyn_cast<ParmVarDecl>(&use.declaration);
        name == "intel_host_accessible" && pipe && pipe->getType()->isPipeType())
      markedPipes.emplace_back(pipe, hostAccessibleAttribute);
    if (isForFpga) readHint(use, name);
  }

  void finish() {
    for (auto [pipe, mark] : markedPipes)
      if (auto* function = dyn_cast<FunctionDecl>(pipe->getDeclContext()); function && isKernel(*function))
        declarations.kernels[function->getNameAsString()].pipeMarks.emplace_back(
            pipe->getFunctionScopeIndex(), mark);
    for (auto [parameter, bytes] : sizedParameters)
      if (auto* function = dyn_cast<FunctionDecl>(parameter->getDeclContext());
          function && isKernel(*function))
        declarations.kernels[function->getNameAsString()].localBytes[parameter->getFunctionScopeIndex()] =
            bytes;
    for (const FunctionDecl* kernel : autorunKernels) checkAutorun(*kernel->getMostRecentDecl());
  }

private:
  /// The type of a channel: an array, so that its name gives its address, of one struct. That has one byte,
  /// and an empty member from which the prelude's macros take the packet's type.
  QualType channelType(ASTContext& context, QualType packet) {
    RecordDecl*& record = channelRecords[context.getCanonicalType(packet)];
    if (!record) {
      record = context.buildImplicitRecord("channel of " + packet.getAsString());
      record->startDefinition();
      record->addAttr(PackedAttr::CreateImplicit(context));
      auto addField = [&](StringRef name, QualType type) {
        auto* field = FieldDecl::Create(context, record, {}, {}, &context.Idents.get(name), type, nullptr,
                                        nullptr, /*Mutable=*/false, ICIS_NoInit);
        field->setAccess(AS_public);
        record->addDecl(field);
      };
      addField("__channel", context.CharTy);
      addField("__packet", arrayOf(context, packet, 0));
      record->completeDefinition();
    }
    return arrayOf(context,
                   context.getAddrSpaceQualType(context.getCanonicalTagType(record), LangAS::opencl_constant),
                   1);
  }

  static QualType arrayOf(ASTContext& context, QualType element, uint64_t count) {
    return context.getConstantArrayType(element, llvm::APInt(64, count), nullptr, ArraySizeModifier::Normal,
                                        0);
  }

  Declarations::Channel& channelOf(const VarDecl& variable) {
    return declarations.channels[variable.getQualifiedNameAsString()];
  }

  void readChannel(const Use& use) {
    auto* variable = dyn_cast<VarDecl>(&use.declaration);
    auto* parameter = dyn_cast<ParmVarDecl>(&use.declaration);
    if (!parameter && !(variable && variable->isFileVarDecl()))
      return use.fail("declares only variables at file scope and parameters");
    ASTContext& context = use.sema.Context;
    QualType packet = parameter ? parameter->getOriginalType() : variable->getType();
    SmallVector<uint32_t> extents;
    uint64_t count = 1;
    while (const ConstantArrayType* array = context.getAsConstantArrayType(packet)) {
      count = llvm::SaturatingMultiply(count, array->getZExtSize());
      extents.push_back(array->getZExtSize());
      packet = array->getElementType();
    }
    packet = context.removeAddrSpaceQualType(packet).getUnqualifiedType();
    if (packet->isDependentType() || packet->isIncompleteType() || packet->isArrayType() ||
        packet->isOpenCLSpecificType() || context.getTypeSize(packet) == 0) {
      variable->setInvalidDecl();
      return use.fail("needs a scalar, a vector or a complete struct as its type, and constant extents");
    }
    if (count > maxChannelsInArray)
      return use.fail("allows at most " + Twine(maxChannelsInArray) + " channels in an array");

    QualType type = channelType(context, packet);
    for (uint32_t extent : llvm::reverse(extents)) type = arrayOf(context, type, extent);
    if (parameter) return parameter->setType(context.getArrayDecayedType(type));

    Declarations::Channel& channel = channelOf(*variable);
    channel.name = variable->getQualifiedNameAsString();
    channel.extents = extents;
    channel.packetBytes = context.getTypeSizeInChars(packet).getQuantity();
    channel.isStatic |= variable->getStorageClass() == SC_Static;
    channel.isDefined |= variable->getStorageClass() != SC_Extern;
    // Clang wants an initialiser for any other constant, so `markModule` defines this one.
    variable->setType(type);
    variable->setStorageClass(SC_Extern);
    if (context.getLangOpts().CPlusPlus)
      variable->addAttr(AsmLabelAttr::CreateImplicit(context, channel.name));
  }

  void readDepth(const Use& use) {
    SmallVector<uint32_t> depth = use.numbers(1, 0, INT32_MAX);
    // A pipe is as deep as the host makes it.
    auto* variable = dyn_cast<VarDecl>(&use.declaration);
    if (!depth.empty() && variable && variable->isFileVarDecl()) channelOf(*variable).depth = depth.front();
  }

  void readIo(const Use& use) {
    auto* variable = dyn_cast<VarDecl>(&use.declaration);
    if (!variable || !variable->isFileVarDecl()) return use.fail("is supported only on a channel");
    Expr* argument = use.attribute.getNumArgs() == 1 ? use.argument(0) : nullptr;
    auto* name = argument ? dyn_cast<clang::StringLiteral>(argument->IgnoreParenImpCasts()) : nullptr;
    if (!name || name->getLength() == 0) return use.fail("needs a name in quotes");
    channelOf(*variable).io = name->getBytes();
  }

  void readBlocking(const Use& use) {
    auto* pipe = dyn_cast<ParmVarDecl>(&use.declaration);
    if (!pipe || !pipe->getType()->isPipeType()) return use.fail("applies only to a pipe parameter");
    if (!isForFpga) return use.fail("pipes exist " + needsFpga);
    markedPipes.emplace_back(pipe, blockingAttribute);
  }

  void setAttribute(const Use& use, StringRef name, ArrayRef<uint32_t> values) {
    auto* function = dyn_cast<FunctionDecl>(&use.declaration);
    if (!function) return use.fail("applies only to a kernel");
    declarations.kernels[function->getNameAsString()].attributes[name] =
        llvm::join(llvm::map_range(values, [](uint32_t value) { return std::to_string(value); }), ",");
  }

  /// One that makes no sense is left out, as it changes no result.
  void readHint(const Use& use, StringRef name) {
    SmallVector<uint32_t> numbers = use.constants();
    if (isa<FunctionDecl>(use.declaration)) {
      if (name == "max_work_group_size") setAttribute(use, maxGroupSizeAttribute, numbers);
      if (name == "scheduler_target_fmax_mhz") setAttribute(use, clockAttribute, numbers);
    } else if (auto* parameter = dyn_cast<ParmVarDecl>(&use.declaration)) {
      if (name == "local_mem_size" && !numbers.empty())
        sizedParameters.emplace_back(parameter, numbers.front());
    } else if (auto* variable = dyn_cast<VarDecl>(&use.declaration)) {
      if (auto* function = dyn_cast<FunctionDecl>(variable->getDeclContext()))
        declarations.memories[{function->getNameAsString(), variable->getNameAsString()}][name.str()] =
            numbers;
    }
  }

  void readComputeUnits(const Use& use) {
    SmallVector<uint32_t> counts = use.numbers(3, 1, maxCopies);
    uint64_t copies = 1;
    for (uint32_t count : counts) copies *= count;
    if (copies > maxCopies) return use.fail("allows at most " + Twine(maxCopies) + " copies");
    setAttribute(use, computeUnitsAttribute, counts);
  }

  void readAutorun(const Use& use) {
    if (!isForFpga) return use.fail("kernels exist " + needsFpga);
    setAttribute(use, autorunAttribute, {});
    if (auto* function = dyn_cast<FunctionDecl>(&use.declaration)) autorunKernels.push_back(function);
  }

  void checkAutorun(const FunctionDecl& kernel) {
    auto fail = [&](StringRef why) {
      diagnose(kernel.getASTContext().getDiagnostics(), kernel.getLocation(),
               "autorun kernel '" + kernel.getNameAsString() + "' " + why);
    };
    const auto& attributes = declarations.kernels[kernel.getNameAsString()].attributes;
    auto dimensions = attributes.find(maxDimensionsAttribute);
    bool isTask = dimensions != attributes.end() && dimensions->second == "0";
    if (!isKernel(kernel))
      fail("needs the qualifier 'kernel'");
    else if (kernel.getNumParams() != 0)
      fail("cannot have arguments, since no host launches it; pass them through a channel");
    else if (!isTask && !kernel.hasAttr<ReqdWorkGroupSizeAttr>())
      fail("needs the attribute 'max_global_work_dim(0)' or 'reqd_work_group_size'");
  }

  bool isForFpga;
  Declarations& declarations;
  llvm::DenseMap<QualType, RecordDecl*> channelRecords;
  std::vector<std::pair<const ParmVarDecl*, StringRef>> markedPipes;
  std::vector<std::pair<const ParmVarDecl*, uint32_t>> sizedParameters;
  std::vector<const FunctionDecl*> autorunKernels;
};

namespace {

/// Clang's registry of attributes is global, and gives a handler no state of its own.
thread_local AttributeReader::State* currentReader = nullptr;

struct DialectAttributes : ParsedAttrInfo {
  DialectAttributes() {
    // With this many, Clang leaves the count of arguments unchecked.
    OptArgs = 15;
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration,
                                   const ParsedAttr& attribute) const override {
    currentReader->read({sema, *declaration, attribute});
    return AttributeApplied;
  }
};

} // namespace

AttributeReader::AttributeReader(bool isForFpga, Declarations& declarations)
    : state(std::make_unique<State>(isForFpga, declarations)) {
  static const ParsedAttrInfoRegistry::Add<DialectAttributes> registration("weft-fpga", "");
  currentReader = state.get();
}

AttributeReader::~AttributeReader() { currentReader = nullptr; }

void AttributeReader::finish() { state->finish(); }

} // namespace weft::compiler::fpga
