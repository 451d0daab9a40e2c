// Programs from SPIR-V, which `weftc --emit-spirv` and `spirv-as` make here.
#include "support/opencl_fixture.h"

#include <CL/cl_ext.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace weft::test {
namespace {

using testing::IsSubstring;

/// Stores a specialisation constant, which is 5 unless it is set.
constexpr const char* storeConstant = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  OpDecorate %value SpecId 7
  %void = OpTypeVoid
  %int = OpTypeInt 32 0
  %pointer = OpTypePointer CrossWorkgroup %int
  %type = OpTypeFunction %void %pointer
  %value = OpSpecConstant %int 5
  %k = OpFunction %void None %type
  %out = OpFunctionParameter %pointer
  %entry = OpLabel
  OpStore %out %value
  OpReturn
  OpFunctionEnd)";

class SpirvTest : public OpenClTest {
protected:
  /// The tool reads standard input, and writes where `-o` says.
  static std::string made(const std::string& tool, const std::string& text) {
    std::filesystem::path path = testing::TempDir() + "weft-spirv-" + std::to_string(getpid());
    std::ofstream(path) << text;
    std::string command = tool + " - -o '" + path.string() + ".spv' < '" + path.string() + "'";
    EXPECT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor): the test's own words.
    std::ostringstream bytes;
    bytes << std::ifstream(path.string() + ".spv").rdbuf();
    for (const char* suffix : {"", ".spv"}) std::filesystem::remove(path.string() + suffix);
    return bytes.str();
  }
  static std::string assembled(const std::string& text) { return made("spirv-as --target-env spv1.2", text); }
  /// A SPIR-V 1.4 kernel of `global long* out` and `long n`.
  static std::string kernelOf(const std::string& decorations, const std::string& types,
                              const std::string& body, const std::string& needs = {}) {
    return made("spirv-as --target-env spv1.4", R"(
      OpCapability Addresses
      OpCapability Kernel
      OpCapability Int8
      OpCapability Int64 )" + needs + R"(
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %k "k" )" + decorations + R"(
      %void = OpTypeVoid
      %bool = OpTypeBool
      %char = OpTypeInt 8 0
      %int = OpTypeInt 32 0
      %long = OpTypeInt 64 0
      %zero = OpConstant %long 0
      %one = OpConstant %long 1
      %two = OpConstant %long 2
      %pointer = OpTypePointer CrossWorkgroup %long
      %type = OpTypeFunction %void %pointer %long )" +
                                                    types + R"(
      %k = OpFunction %void None %type
      %out = OpFunctionParameter %pointer
      %n = OpFunctionParameter %long
      %entry = OpLabel )" + body + " OpReturn OpFunctionEnd");
  }
  /// What such a kernel leaves in `count` elements, when `n` is 3.
  std::vector<cl_long> results(const std::string& il, size_t count) {
    return run<cl_long>(built(fromIl(il)), {{1}}, count, cl_long{3});
  }
  static std::string compiled(const std::string& source) {
    return made("\"$WEFT_COMPILER\" -cl-std=CL3.0 --emit-spirv", source);
  }

  Owned<cl_program> fromIl(const std::string& il) const {
    return create(clCreateProgramWithIL, context, il.data(), il.size());
  }
  Owned<cl_kernel> built(cl_program program) const {
    if (build(program) != CL_SUCCESS) throw std::runtime_error(buildLog(program));
    return create(clCreateKernel, program, "k");
  }
};

TEST_F(SpirvTest, RunsKernelsWithBuiltInFunctionsAndLocalMemory) {
  std::string il = compiled(R"(kernel void k(global int* out, local float* tile, float scale) {
    int me = get_local_id(0);
    tile[me] = fmax(me * scale, 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = tile[3 - me];
    atomic_add(out + 4, me);
  })");
  EXPECT_EQ(run<int>(built(fromIl(il)), {{4}, {4}}, 5, LocalBytes{16}, 2.0F), (std::vector{6, 4, 3, 3, 6}));
}

TEST_F(SpirvTest, SpecialisesConstantsForTheNextBuild) {
  Owned program = fromIl(assembled(storeConstant));
  EXPECT_EQ(run<int>(built(program), {{1}}, 1), std::vector{5});
  const int value = -9;
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 8, sizeof value, &value), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 7, 2, &value), CL_INVALID_VALUE);
  check(clSetProgramSpecializationConstant(program, 7, sizeof value, &value));
  EXPECT_EQ(run<int>(built(program), {{1}}, 1), std::vector{value});
}

TEST_F(SpirvTest, LinksWithOpenClC) {
  Owned caller = fromIl(compiled("int twice(int); kernel void k(global int* out) { *out = twice(21); }"));
  Owned callee = fromSource("int twice(int x) { return 2 * x; }");
  const std::array<cl_program, 2> parts{caller, callee};
  for (cl_program part : parts)
    check(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  Owned program = create(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  EXPECT_EQ(run<int>(create(clCreateKernel, program, "k"), {{1}}, 1), std::vector{42});
}

TEST_F(SpirvTest, RefusesWhatIsNotValidWithALog) {
  std::string il = assembled(storeConstant);
  EXPECT_EQ(creationCode(clCreateProgramWithIL, context, il.data() + 4, il.size() - 4), CL_INVALID_VALUE);
  std::string unknown = il;
  unknown[il.size() - 8] = unknown[il.size() - 7] = '\x7f';
  for (const std::string& damaged :
       {il.substr(0, 20), il.substr(0, il.size() - 4), il.substr(0, il.size() - 12), unknown}) {
    Owned program = fromIl(damaged);
    EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_PRED_FORMAT2(IsSubstring, "the SPIR-V is not valid", buildLog(program));
  }
}

TEST_F(SpirvTest, KeepsARequiredSubGroupSize) {
  const char* source = R"(__attribute__((intel_reqd_sub_group_size(4))) kernel void k(global int* out) {
    out[get_global_id(0)] = sub_group_reduce_add((int)get_global_id(0));
  })";
  for (const Owned<cl_kernel>& kernel :
       {built(fromIl(compiled(source))), makeKernel(source, "-cl-std=CL3.0")}) {
    EXPECT_EQ(query<size_t>(clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
                            0, nullptr),
              4);
    EXPECT_EQ(run<int>(kernel, {{8}, {8}}, 8), (std::vector{6, 6, 6, 6, 22, 22, 22, 22}));
  }
}

TEST_F(SpirvTest, UnsignedCollectivesWrap) {
  std::string il =
      compiled(R"(__attribute__((intel_reqd_sub_group_size(4))) kernel void k(global float* out) {
    out[get_global_id(0)] = sub_group_scan_inclusive_add(1u << 31);
  })");
  EXPECT_EQ(run<float>(built(fromIl(il)), {{4}, {4}}, 4), (std::vector{0x1p31F, 0.F, 0x1p31F, 0.F}));
}

TEST_F(SpirvTest, AllowsNonUniformGroupsUnlessAnOptionForbidsThem) {
  Owned program = fromIl(assembled(storeConstant));
  EXPECT_EQ(run<int>(built(program), {{5}, {2}}, 1), std::vector{5});
  check(build(program, "-cl-uniform-work-group-size"));
  Owned kernel = create(clCreateKernel, program, "k");
  setArguments(kernel, nullptr);
  EXPECT_EQ(enqueue(kernel, {{5}, {2}}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(SpirvTest, ComparesAndSubtractsPointers) {
  for (const auto& [body, expected] : std::initializer_list<std::pair<std::string, cl_long>>{
           {"%is = OpPtrEqual %bool %out %far  %r = OpSelect %long %is %one %two", 2},
           {"%is = OpPtrEqual %bool %far %far  %r = OpSelect %long %is %one %two", 1},
           {"%is = OpPtrNotEqual %bool %out %far  %r = OpSelect %long %is %one %two", 1},
           {"%r = OpPtrDiff %long %far %out", 3},
           {"%narrow = OpPtrDiff %int %out %far  %r = OpSConvert %long %narrow", -3},
           {"%narrow = OpSizeOf %int %far  %r = OpUConvert %long %narrow", 8}}) {
    std::string il =
        kernelOf("", "", "%far = OpPtrAccessChain %pointer %out %n " + body + " OpStore %out %r");
    EXPECT_EQ(results(il, 1), std::vector{expected}) << body;
  }
}

TEST_F(SpirvTest, CopiesMemory) {
  for (std::string copy : {"OpCopyMemory %to %from", "OpCopyMemory %to %from Volatile|Aligned 8",
                           "OpCopyMemory %to %from Aligned 8 Volatile|Aligned 4",
                           "OpCopyMemorySized %to %from %sixteen Nontemporal Aligned 8"}) {
    std::string il =
        kernelOf("", R"(
      %pair = OpTypeArray %long %two
      %sixteen = OpConstant %long 16
      %values = OpConstantComposite %pair %two %sixteen
      %global = OpTypePointer CrossWorkgroup %pair
      %private = OpTypePointer Function %pair)",
                 "%from = OpVariable %private Function %values  %to = OpBitcast %global %out " + copy);
    EXPECT_EQ(results(il, 3), (std::vector<cl_long>{2, 16, 0})) << copy;
  }
}

TEST_F(SpirvTest, CopiesLogicallyBetweenLayouts) {
  std::string il = kernelOf(R"(
    OpDecorate %packed CPacked
    OpDecorateString %n UserSemantic "count"
    OpMemberDecorateString %plain 1 UserSemantic "value")",
                            R"(
    %plain = OpTypeStruct %char %long
    %packed = OpTypeStruct %char %long
    %plainPair = OpTypeArray %plain %two
    %packedPair = OpTypeArray %packed %two
    %target = OpTypePointer CrossWorkgroup %packedPair
    %tag = OpConstant %char 7)",
                            R"(
    %first = OpCompositeConstruct %plain %tag %n
    %second = OpCompositeConstruct %plain %tag %one
    %both = OpCompositeConstruct %plainPair %first %second
    %copy = OpCopyLogical %packedPair %both
    %to = OpBitcast %target %out
    OpStore %to %copy)");
  EXPECT_EQ(results(il, 3), (std::vector<cl_long>{0x0307, 0x010700, 0}));
}

TEST_F(SpirvTest, TakesDotProductsOfAnyResultType) {
  std::string il = kernelOf(
      "", "%bytes = OpTypeVector %char 4 %word = OpConstant %int 0x02ff0381", R"(
      %vector = OpBitcast %bytes %word
      %signed = OpSDot %long %vector %vector
      %mixed = OpSUDotAccSat %long %word %word %n PackedVectorFormat4x8Bit
      %second = OpPtrAccessChain %pointer %out %one
      OpStore %out %signed
      OpStore %second %mixed)",
      R"(OpCapability DotProduct OpCapability DotProductInput4x8Bit OpCapability DotProductInput4x8BitPacked
         OpExtension "SPV_KHR_integer_dot_product")");
  EXPECT_EQ(results(il, 2), (std::vector<cl_long>{4 + 1 + 9 + 127 * 127, 4 - 255 + 9 - 127 * 129 + 3}));
}

TEST_F(SpirvTest, ReadsTheClock) {
  std::string il = kernelOf("", "%pair = OpTypeVector %int 2 %device = OpConstant %int 1", R"(
      %start = OpReadClockKHR %long %device
      %halves = OpReadClockKHR %pair %device
      %end = OpBitcast %long %halves
      %second = OpPtrAccessChain %pointer %out %one
      OpStore %out %start
      OpStore %second %end)",
                            R"(OpCapability ShaderClockKHR OpExtension "SPV_KHR_shader_clock")");
  std::vector times = results(il, 2);
  EXPECT_GT(times[0], 0);
  EXPECT_GE(times[1], times[0]);
}

TEST_F(SpirvTest, JoinsVectors) {
  std::string il = kernelOf("", R"(
    %long2 = OpTypeVector %long 2
    %long4 = OpTypeVector %long 4
    %target = OpTypePointer CrossWorkgroup %long4)",
                            R"(
    %middle = OpCompositeConstruct %long2 %n %two
    %all = OpCompositeConstruct %long4 %one %middle %n
    %to = OpBitcast %target %out
    OpStore %to %all)");
  EXPECT_EQ(results(il, 4), (std::vector<cl_long>{1, 3, 2, 3}));
}

TEST_F(SpirvTest, RefusesCopiesAndPointersThatMakeNoSense) {
  for (const char* body : {"%r = OpPtrDiff %long %missing %out", "OpCopyMemory %missing %out",
                           "%u = OpUndef %a  %r = OpCopyLogical %b %u"}) {
    Owned program = fromIl(kernelOf("", "%a = OpTypeStruct %a %a  %b = OpTypeStruct %b %b", body));
    EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE) << body;
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "crashed", buildLog(program));
  }
}

TEST_F(SpirvTest, AWrittenModuleMeansWhatItsSourceDoes) {
  for (const auto& [body, expected] : std::initializer_list<std::pair<std::string, cl_long>>{
           {"*out = convert_ulong((uint)n);", 0xfffffffd},
           {"*out = convert_long((char)n) + convert_uchar_sat(n);", -3},
           {"*out = 1 + (uchar)(get_global_id(0) + n);", 254},
           {"struct { double16 m[3]; } s = {{1, 2, 3}}; *out = s.m[n + 4].sf;", 2},
           {"*out = (out == out + n + 3) + 2 * (out > out + n);", 3},
           {"atomic_fetch_add((global atomic_float*)out, 2.f);", 0x40000000},
           {"*out = any((int4)(1, n, 1, 1)) + select(4, 8, n) + rotate(1 << 31, 5);", 25},
           {"*(global uchar4*)out = as_uchar4(0x1234567);", 0x1234567},
           {"switch (n & 3) { case 0: case 2: *out = 1; break; case 1: *out = 7; }", 7}}) {
    Owned kernel = built(fromIl(compiled("kernel void k(global long* out, int n) {" + body + "}")));
    EXPECT_EQ(run<cl_long>(kernel, {{1}}, 1, -3), std::vector{expected}) << body;
  }
}

} // namespace
} // namespace weft::test
