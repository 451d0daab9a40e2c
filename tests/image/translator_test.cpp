// Which llvm-spirv is chosen, among files that only look like one.
#include "image/spirv.h"
#include "support/scoped_variable.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace weft::image {
namespace {

namespace fs = std::filesystem;

class TranslatorTest : public testing::Test {
protected:
  ~TranslatorTest() override { fs::remove_all(root); }

  std::string program(const std::string& name, const std::string& contents = "") const {
    fs::path path = root / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path) << contents;
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  fs::path root = fs::canonical(testing::TempDir()) / ("weft-translator-" + std::to_string(getpid()));
  test::ScopedVariable searchPath{"PATH", root / "bin"};
  test::ScopedVariable noChoice{"WEFT_SPIRV_TRANSLATOR", ""};
};

TEST_F(TranslatorTest, TakesTheNewestThatLlvmCanRead) {
  program("bin/llvm-spirv-16");
  program("bin/llvm-spirv-23");
  std::string newest = program("bin/llvm-spirv-22");
  EXPECT_EQ(findSpirvTranslator(""), newest);
}

TEST_F(TranslatorTest, PassesOverAnUnnumberedOneOfTheWrongVersion) {
  program("bin/llvm-spirv-15");
  for (const char* library : {"libLLVM-14.so.1", "libLLVM.so.23.1"}) {
    std::string wrong = program("bin/llvm-spirv", library);
    EXPECT_NE(findSpirvTranslator(""), wrong) << library;
  }
}

TEST_F(TranslatorTest, FindsTheWheelsExtraWithoutPath) {
  std::string onPath = program("bin/llvm-spirv-22");
  std::string compiler = program("site-packages/weft_opencl/bin/weftc");
  EXPECT_EQ(findSpirvTranslator(compiler), onPath);
  std::string extra = program("site-packages/dpcpp_llvm_spirv/bin/llvm-spirv");
  EXPECT_EQ(findSpirvTranslator(compiler), extra);
  EXPECT_EQ(findSpirvTranslator(program("site-packages/build/bin/weftc")), onPath);
}

TEST_F(TranslatorTest, TheVariableHasTheLastWord) {
  program("bin/llvm-spirv-22");
  std::string own = root / "own";
  test::ScopedVariable choice("WEFT_SPIRV_TRANSLATOR", own);
  EXPECT_EQ(findSpirvTranslator(""), "");
  program("own");
  EXPECT_EQ(findSpirvTranslator(""), own);
}

TEST_F(TranslatorTest, OnlyOldOnesLackTheNewestSpirv) {
  EXPECT_EQ(newestSpirvMinor(program("llvm-spirv-15")), 4);
  EXPECT_EQ(newestSpirvMinor(program("llvm-spirv-14/static")), 4);
  EXPECT_EQ(newestSpirvMinor(program("shared", "libLLVM.so.19.1")), 4);
  EXPECT_EQ(newestSpirvMinor(program("old", "libLLVMSPIRVLib.so.13")), 3);
  fs::create_symlink(program("bin/llvm-spirv-14"), root / "link");
  EXPECT_EQ(newestSpirvMinor(root / "link"), 3);
}

} // namespace
} // namespace weft::image
