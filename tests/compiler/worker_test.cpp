#include "worker.h"

#include "image/native_target.h"
#include "image/serialise.h"

#include <algorithm>

namespace weft::test {
namespace {

using namespace image;

const std::string simpleKernel = "kernel void k(global int* p) { *p = 1; }\n";

testing::AssertionResult failsWith(const Response& response, Status status, std::string_view text) {
  if (response.status == status && response.image.empty() && !response.cacheable &&
      response.log.find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << int(response.status) << ", log: " << response.log;
}

Request linkOf(const std::vector<Image>& parts, const std::string& options = "") {
  Request request;
  request.action = Action::Link;
  request.options = options;
  for (const Image& part : parts) request.images.push_back(serialise(part));
  return request;
}

Request compileOnly(Request request) {
  request.action = Action::Compile;
  return request;
}

TEST_F(Worker, BuildsTheSameImageEachTimeAndThenExits) {
  Image first = imageOf(buildOf(simpleKernel));
  ASSERT_EQ(first.natives.size(), 1U);
  EXPECT_TRUE(runsOnHost(first.natives[0]));
  EXPECT_TRUE(failsWith(ask(buildOf("\nint x = y;")), Status::ProgramError, "<source>:2:9: error"));
  EXPECT_TRUE(failsWith(ask(buildOf(simpleKernel, "-bad")), Status::InvalidOptions, "'-bad'"));
  EXPECT_TRUE(imageOf(buildOf(simpleKernel)) == first);
  EXPECT_EQ(hangUp(), 0);
}

TEST_F(Worker, BuildsAProgramWithoutKernels) { EXPECT_TRUE(imageOf(buildOf("")).kernels.empty()); }

TEST_F(Worker, DescribesKernels) {
  Image image = imageOf(buildOf(R"(
      typedef struct __attribute__((aligned(32))) { char c; } Wide;
      __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uchar4)))
      kernel void k(char c, float3 v, Wide w, short s, global const volatile float4* restrict g,
                    constant uint* t, local int* l) {})"));
  const KernelInfo& kernel = image.kernels.at(0);
  using enum ArgumentKind;
  constexpr auto none = AccessQualifier::None;
  std::vector<KernelArgument> expected = {
      {"c", "char", Value, none, false, false, false, 0, 1},
      {"v", "float3", Value, none, false, false, false, 16, 16},
      {"w", "Wide", Value, none, false, false, false, 32, 32},
      {"s", "short", Value, none, false, false, false, 64, 2},
      {"g", "float4*", Global, none, true, true, true, 72, 8},
      {"t", "uint*", Constant, none, true, false, false, 80, 8},
      {"l", "int*", Local, none, false, false, false, 88, 8},
  };
  EXPECT_EQ(kernel.arguments[0].baseTypeName, "char");
  for (size_t index = 0; index < expected.size(); ++index)
    expected[index].baseTypeName = kernel.arguments.at(index).baseTypeName;
  EXPECT_EQ(kernel.arguments, expected);
  EXPECT_EQ(kernel.argumentBytes, 96U);
  EXPECT_EQ(kernel.requiredLocalSize, (std::array<uint32_t, 3>{4, 2, 1}));
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(uchar4)");
}

TEST_F(Worker, RecordsWhatABuildDependsOn) {
  writeFile("first/other.h", "");
  writeFile("second/a.h", "#define A 1\n");
  writeFile("probed.h", "unread");
  Response response = ask(buildOf("#include <a.h>\n#if __has_include(\"probed.h\")\n#endif\n" + simpleKernel,
                                  "-I absent -I first -I second"));
  EXPECT_TRUE(response.cacheable);
  EXPECT_EQ(response.filesRead, (std::vector<FileRead>{{"second/a.h", hashOf("#define A 1\n")},
                                                       {"./probed.h", hashOf("unread")}}));
  EXPECT_EQ(std::ranges::count(response.filesMissing, "absent"), 1);
  EXPECT_EQ(std::ranges::count(response.filesMissing, "first/a.h"), 1);
}

TEST_F(Worker, APlainBuildDependsOnNoFile) {
  Response response = ask(buildOf(simpleKernel));
  EXPECT_TRUE(response.cacheable);
  EXPECT_TRUE(response.filesRead.empty());
  EXPECT_EQ(response.filesMissing, std::vector<std::string>{});
}

TEST_F(Worker, SeesAnEditedHeader) {
  for (std::string name : {"before", "after"}) {
    writeFile("name.h", "#define NAME " + name);
    EXPECT_EQ(imageOf(buildOf("#include \"name.h\"\nkernel void NAME() {}")).kernels.at(0).name, name);
  }
}

TEST_F(Worker, NeedsNoWorkingDirectory) {
  std::filesystem::remove(directory);
  EXPECT_EQ(imageOf(buildOf(simpleKernel)).kernels.size(), 1U);
}

TEST_F(Worker, DoesNotCacheTheClock) {
  Response response = ask(buildOf("constant char built[] = NOW;", "-w -DNOW=__TIME__"));
  EXPECT_EQ(response.status, Status::Success);
  EXPECT_FALSE(response.cacheable);
  EXPECT_TRUE(ask(buildOf("// __TIME__")).cacheable);
}

TEST_F(Worker, PrefersTheFirstEmbeddedHeader) {
  writeFile("lib/name.h", "#error from the working directory");
  writeFile("inc/lib/inner.h", "#error from -I");
  Request request = compileOnly(buildOf("#include \"lib/name.h\"\nkernel void NAME() {}", "-I inc"));
  request.headers = {{"lib/name.h", "#include <lib/inner.h>"},
                     {"lib/inner.h", "#define NAME embedded"},
                     {"lib/name.h", "#error from the second header"}};
  EXPECT_EQ(imageOf(request).kernels.at(0).name, "embedded");
}

TEST_F(Worker, LinksObjectsAndLibraries) {
  std::string shared = "inline int one() { return 1; }\n";
  Image user =
      imageOf(compileOnly(buildOf(shared + "int f(); kernel void k(global int* p) { *p = f() + one(); }")));
  Image helper = imageOf(compileOnly(buildOf(shared + "int f() { return one(); }")));
  EXPECT_EQ(user.kind, ImageKind::Object);
  Image library = imageOf(linkOf({helper}, "-create-library"));
  EXPECT_EQ(library.kind, ImageKind::Library);
  EXPECT_TRUE(library.natives.empty());

  Image program = imageOf(linkOf({library, user}));
  EXPECT_EQ(program.kind, ImageKind::Executable);
  EXPECT_EQ(program.natives.at(0).kernels.at(0).name, "k");
  EXPECT_TRUE(failsWith(ask(linkOf({user})), Status::ProgramError, "undefined function 'f'"));
  EXPECT_TRUE(failsWith(ask(linkOf({helper, library})), Status::ProgramError, "multiply defined"));
}

TEST_F(Worker, SpecialisesOneKernel) {
  Image program = imageOf(buildOf(simpleKernel + "kernel void other() {}", "--vectorize=off"));
  Request request = linkOf({program});
  request.action = Action::Specialise;
  request.variant.localSize = {8, 1, 1};
  request.kernel = "other";
  Image variant = imageOf(request);
  EXPECT_EQ(variant.kernels, program.kernels);
  EXPECT_EQ(variant.options, "--vectorize=1");
  ASSERT_EQ(variant.natives.size(), 1U);
  EXPECT_EQ(variant.natives[0].variant, request.variant);
  ASSERT_EQ(variant.natives[0].kernels.size(), 1U);
  EXPECT_EQ(variant.natives[0].kernels[0].name, "other");

  request.kernel = "absent";
  EXPECT_TRUE(failsWith(ask(request), Status::ProgramError, "no kernel 'absent'"));
  request.images[0].pop_back();
  EXPECT_TRUE(failsWith(ask(request), Status::ProgramError, "damaged"));
}

TEST_F(Worker, ReportsACrash) {
  Response response = ask(buildOf("\n#pragma clang __debug crash\n"));
  EXPECT_TRUE(failsWith(response, Status::CompilerError, "the compiler crashed"));
  EXPECT_TRUE(failsWith(response, Status::CompilerError, "Stack dump"));
  EXPECT_TRUE(response.workerExits);
}

TEST_F(Worker, ReportsAStackOverflow) {
  std::string source = "constant int x = " + std::string(2'000'000, '~') + "1;";
  EXPECT_TRUE(failsWith(ask(buildOf(source)), Status::ProgramError, "WEFT_MAX_STACK_MIB"));
}

TEST_F(Worker, ReportsAFatalError) {
  EXPECT_TRUE(failsWith(ask(buildOf("#pragma clang __debug llvm_fatal_error\n")), Status::CompilerError,
                        "the compiler failed: #pragma clang __debug llvm_fatal_error"));
}

TEST_F(Worker, AbandonsABuildWhenItsClientGoes) {
  // The condition expands to 2^60 terms.
  std::string source = "#define M0 1+\n";
  for (int level = 1; level <= 60; ++level) {
    std::string previous = " M" + std::to_string(level - 1);
    source.append("#define M").append(std::to_string(level)).append(previous).append(previous).append("\n");
  }
  ASSERT_TRUE(sendRequest(connection, buildOf(source + "#if M60 1\n#endif\n")));
  EXPECT_EQ(hangUp(), 0);
}

} // namespace
} // namespace weft::test
