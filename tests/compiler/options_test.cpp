#include "compiler/frontend/options.h"

#include <gtest/gtest.h>

namespace weft::compiler {
namespace {

using Words = std::vector<std::string>;

BuildOptions parse(const std::string& text, OptionSet set = OptionSet::Compile) {
  llvm::Expected<BuildOptions> options = parseOptions(text, set);
  if (options) return *options;
  ADD_FAILURE() << toString(options.takeError());
  return {};
}

std::string errorOf(const std::string& text, OptionSet set = OptionSet::Compile) {
  return toString(parseOptions(text, set).takeError());
}

TEST(Options, DefaultToOptimisedOpenCl12) {
  BuildOptions options = parse(" \t\r\n");
  EXPECT_EQ(options.standard, "CL1.2");
  EXPECT_EQ(options.codeOptions(), "");
  EXPECT_EQ(options.clangArguments, Words{});
}

TEST(Options, TakeJoinedOrSeparateValues) {
  EXPECT_EQ(parse("-DA=1 -D B -Iinc -I -g -U C").clangArguments,
            (Words{"-D", "A=1", "-D", "B", "-I", "inc", "-I", "-g", "-U", "C"}));
}

TEST(Options, AreQuotedAsInAShell) {
  BuildOptions options = parse(R"(-I"a -g b" -D 'F(x, y)=x + y' -DS=\"s\" -Ic\ d)");
  EXPECT_EQ(options.clangArguments,
            (Words{"-I", "a -g b", "-D", "F(x, y)=x + y", "-D", "S=\"s\"", "-I", "c d"}));
  EXPECT_FALSE(options.debugInfo);
}

TEST(Options, KeepABackslashThatProtectsNothing) {
  EXPECT_EQ(parse(R"(-DA=\"a\tb\" -I C:\new\x -I"D:\a b\c" -I 'e\f\'' -DB=\\n -Ilast\)").clangArguments,
            (Words{"-D", R"(A="a\tb")", "-I", R"(C:\new\x)", "-I", R"(D:\a b\c)", "-I", R"(e\f')", "-D",
                   R"(B=\n)", "-I", R"(last\)"}));
}

TEST(Options, ChooseCppByTheirLanguage) {
  EXPECT_EQ(parse("-x clc++").standard, "CLC++");
  EXPECT_EQ(parse("-xclcpp -cl-std=CL3.0").standard, "CLC++2021");
  EXPECT_EQ(parse("-x cl").standard, "CL1.2");
  EXPECT_EQ(errorOf("-x fortran"), "'-x' needs cl or clc++");
}

TEST(Options, MayBeEmptyOrMeantForThePreprocessor) {
  EXPECT_EQ(parse(R"("" -I "" -Wp,-DA=1,-U,B)").clangArguments, (Words{"-D", "A=1", "-U", "B"}));
}

TEST(Options, ChooseTheWidth) {
  EXPECT_EQ(parse("--vectorize=off").width, 1U);
  EXPECT_EQ(parse("--vectorize=16").width, 16U);
  EXPECT_EQ(parse("--vectorize=16 --vectorize=auto").width, 0U);
  for (std::string width : {"", "0", "3", "128", "-4", "8x", "4294967304"})
    EXPECT_NE(errorOf("--vectorize=" + width), "") << width;
}

TEST(Options, NameTheOneAtFault) {
  EXPECT_EQ(errorOf("-w -cl-fastest"), "'-cl-fastest' is not a build option");
  EXPECT_EQ(errorOf("file.cl"), "'file.cl' is not a build option");
  EXPECT_EQ(errorOf("-w -D"), "'-D' needs a value");
  EXPECT_TRUE(errorOf("-cl-std=CL2.5").starts_with("'-cl-std=CL2.5' needs one of CL1.0, "));
}

TEST(Options, OfOtherVendorsAreIgnored) {
  BuildOptions options = parse("-O3 -cl-nv-verbose -cl-nv-maxrregcount 32 -DA -mllvm -x -fno-bin-source");
  EXPECT_EQ(options.ignored,
            (Words{"-O3", "-cl-nv-verbose", "-cl-nv-maxrregcount 32", "-mllvm -x", "-fno-bin-source"}));
  EXPECT_EQ(options.clangArguments, (Words{"-D", "A"}));
  EXPECT_EQ(parse("-cl-intel-no-prera-scheduling", OptionSet::Link).ignored.size(), 1U);
  EXPECT_EQ(parse("-O3 -w").ignored, Words{});
  for (const char* unknown : {"-O9", "-mllvm", "-cl-nv", "-Wl,-x"})
    EXPECT_NE(errorOf(unknown), "") << unknown;
}

TEST(Options, DifferForTheLinker) {
  EXPECT_TRUE(
      parse("-enable-link-options -create-library -cl-fast-relaxed-math", OptionSet::Link).createLibrary);
  EXPECT_EQ(errorOf("-enable-link-options", OptionSet::Link),
            "'-enable-link-options' needs '-create-library'");
  EXPECT_EQ(errorOf("-DA", OptionSet::Link), "'-DA' is not a link option");
  EXPECT_EQ(errorOf("-create-library"), "'-create-library' is not a build option");
}

TEST(Options, ForCodeSurviveALink) {
  std::string stored = parse("-DA -g --vectorize=4 -cl-opt-disable").codeOptions();
  BuildOptions linked = parse("--vectorize=8", OptionSet::Link);
  linked.inherit(parse(stored, OptionSet::Link));
  EXPECT_EQ(linked.codeOptions(), "-cl-opt-disable -g --vectorize=8");
}

} // namespace
} // namespace weft::compiler
