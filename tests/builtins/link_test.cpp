// linkBuiltins, and the library's coverage of what Clang declares.
#include "abi/features.h"
#include "compiler/frontend/builtin_library.h"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class Link : public testing::Test {
protected:
  /// Returns the error's message, if any.
  std::string link(StringRef assembly) {
    SMDiagnostic diagnostic;
    module = parseAssemblyString(assembly, diagnostic, context);
    if (!module) return diagnostic.getMessage().str();
    if (Error error = linkBuiltins(*module)) return toString(std::move(error));
    return verifyModule(*module, &errs()) ? "invalid IR" : "";
  }

  LLVMContext context;
  std::unique_ptr<Module> module;
};

TEST_F(Link, AddsOnlyWhatIsDeclared) {
  ASSERT_EQ(link("declare spir_func i32 @_Z3maxii(i32, i32)"), "");
  EXPECT_TRUE(module->getFunction("_Z3maxii")->hasInternalLinkage());
  EXPECT_EQ(count_if(*module, [](const Function& f) { return !f.isDeclaration(); }), 1);
}

TEST_F(Link, LeavesOtherNamesUndefined) {
  ASSERT_EQ(link("declare void @_Z3maxv()\n declare void @_Z7unknownv()\n declare void @max()\n"
                 "declare void @_Z99max()"),
            "");
  EXPECT_EQ(count_if(*module, [](const Function& f) { return f.isDeclaration(); }), 4);
}

TEST_F(Link, KeepsTheProgramsOwnOverloadOutOfTheLibrary) {
  ASSERT_EQ(link("define spir_func float @_Z3erff(float %x) { ret float %x }\n"
                 "declare spir_func <2 x float> @_Z3erfDv2_f(<2 x float>)"),
            "");
  Function* own = module->getFunction("_Z3erff");
  EXPECT_EQ(own->getInstructionCount(), 1U);
  EXPECT_TRUE(own->use_empty());
}

TEST_F(Link, RefusesAnotherReturnType) {
  EXPECT_EQ(link("declare spir_func i32 @_Z3sinf(float)"),
            "the built-in function 'sin(float)' is declared with another type");
}

TEST_F(Link, AnOverflowingConversionIsNotPoison) {
  ASSERT_EQ(link("declare spir_func i32 @_Z11convert_intf(float)"), "");
  auto* result = cast<ReturnInst>(module->getFunction("_Z11convert_intf")->back().getTerminator());
  EXPECT_TRUE(isa<FreezeInst>(result->getReturnValue()));
}

/// The parameter is a version of OpenCL C: 1.2 takes pointers to named address spaces, and 3.0 generic ones.
class Coverage : public Link, public testing::WithParamInterface<const char*> {
protected:
  /// Clang's output for `source`, with the device's extensions.
  std::string clang(StringRef source, ArrayRef<StringRef> options) {
    SmallString<128> input, output;
    EXPECT_FALSE(sys::fs::createTemporaryFile("builtins", "cl", input));
    EXPECT_FALSE(sys::fs::createTemporaryFile("builtins", "out", output));
    FileRemover removeInput(input), removeOutput(output);
    cantFail(writeToOutput(input, [&](raw_ostream& out) {
      out << source;
      return Error::success();
    }));

    std::string standard = std::string("-cl-std=CL") + GetParam(), extensions = "-cl-ext=-all";
    for (const auto& feature : concat<const abi::Feature>(abi::extensions, abi::languageFeatures))
      extensions.append(",+").append(feature.name);
    std::vector<StringRef> command{
        WEFT_CLANG, "--target=spir64", standard, "-Xclang", extensions, "-cl-no-stdinc", input, "-o", output};
    append_range(command, options);
    EXPECT_EQ(sys::ExecuteAndWait(WEFT_CLANG, command), 0);
    auto text = MemoryBuffer::getFile(output);
    return text ? (*text)->getBuffer().str() : "";
  }
};

/// A function that calls each overload declared in the preprocessed `header`, but for the families that the
/// library does not have.
std::string callEverything(StringRef header) {
  Regex declaration(R"(([a-z_0-9]+) *\(([^()]*)\)$)");
  Regex absent("sub_group|^intel_|^amd_|^arm_|pipe|queue_t|ndrange|clk_event|_event$|"
               "^work_group_(all|any|broadcast|reduce|scan)|^get_default_queue");
  Regex parameterName(
      R"(([*] *|[a-z_0-9]+ +)(p|val|cmp|ptr|x|y|z|a|b|c|flags|scope|dimindx|offset|data|reserve_id)$)");
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  raw_string_ostream out(source);
  size_t index = 0;
  for (StringRef statement : split(header, ';')) {
    SmallVector<StringRef, 3> parts;
    if (!statement.contains("overloadable") || !declaration.match(statement.trim(), &parts)) continue;
    if (absent.match(parts[1]) || absent.match(parts[2])) continue;
    std::string parameters, arguments;
    if (parts[2] != "void" && !parts[2].empty())
      for (auto [position, parameter] : enumerate(to_vector(split(parts[2], ',')))) {
        std::string name = "a" + std::to_string(position);
        const char* comma = position == 0 ? "" : ", ";
        parameters.append(comma).append(parameterName.sub("\\1", parameter.trim())).append(" " + name);
        arguments.append(comma).append(name);
      }
    out << "void f" << index++ << "(" << parameters << ") { (void)" << parts[1] << "(" << arguments
        << "); }\n";
  }
  return source;
}

TEST_P(Coverage, EveryOverloadThatClangOffersIsDefined) {
  std::string source = callEverything(clang("#include <opencl-c.h>\n", {"-E", "-P"}));
  ASSERT_EQ(link(clang(source, {"-include", "opencl-c-base.h", "-Xclang", "-fdeclare-opencl-builtins", "-O0",
                                "-S", "-emit-llvm"})),
            "");

  size_t linked = 0;
  for (const Function& function : *module) {
    if (function.isIntrinsic() || function.getName().starts_with("__weft_")) continue;
    EXPECT_FALSE(function.isDeclaration()) << demangle(function.getName());
    if (!function.hasInternalLinkage()) continue;
    ++linked;
    EXPECT_EQ(function.getCallingConv(), CallingConv::SPIR_FUNC) << demangle(function.getName());
    for (Attribute attribute : function.getAttributes().getFnAttrs())
      EXPECT_FALSE(attribute.isStringAttribute() || attribute.hasAttribute(Attribute::NoInline))
          << demangle(function.getName());
  }
  EXPECT_GT(linked, 10000U);
  for (const GlobalVariable& table : module->globals()) EXPECT_EQ(table.getAddressSpace(), 2U);
}

INSTANTIATE_TEST_SUITE_P(Builtins, Coverage, testing::Values("1.2", "3.0"));

} // namespace
} // namespace weft::compiler
