#include "image/serialise.h"
#include "support/opencl_fixture.h"
#include "support/scoped_variable.h"

#include <future>

namespace weft::test {
namespace {

constexpr const char* storeAnswer = "kernel void k(global int* out) { *out = 42; }";

class ProgramTest : public OpenClTest {
protected:
  std::string answerBinary() {
    Owned program = fromSource(storeAnswer);
    check(build(program));
    return binaryOf(program);
  }

  Owned<cl_program> fromBinary(const std::string& bytes, cl_int expected = CL_SUCCESS) {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    size_t size = bytes.size();
    cl_int status = 1;
    cl_int code = 1;
    Owned program(clCreateProgramWithBinary(context, 1, &device, &size, &data, &status, &code));
    EXPECT_EQ(status, expected);
    EXPECT_EQ(code, expected);
    return program;
  }

  Owned<cl_program> compiled(const std::string& source) {
    Owned program = fromSource(source);
    Owned header = fromSource("#define SEVEN 7\n");
    cl_program headers = header;
    const char* name = "lib/seven.h";
    check(clCompileProgram(program, 0, nullptr, "", 1, &headers, &name, nullptr, nullptr));
    return program;
  }

  Owned<cl_program> link(const std::vector<cl_program>& inputs, const char* options, cl_int expected) {
    cl_int code = 1;
    Owned program(
        clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &code));
    EXPECT_EQ(code, expected);
    return program;
  }

  int resultOf(cl_program program) { return run<int>(create(clCreateKernel, program, "k"), {{1}}, 1)[0]; }
};

TEST_F(ProgramTest, ACleanBuildHasAnEmptyLog) {
  Owned program = fromSource(storeAnswer);
  EXPECT_EQ(creationCode(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  ASSERT_EQ(build(program), CL_SUCCESS);
  EXPECT_EQ(buildLog(program), "");
  EXPECT_EQ(query<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_EQ(creationCode(clCreateKernel, program, "other"), CL_INVALID_KERNEL_NAME);
}

TEST_F(ProgramTest, ASourceErrorNamesTheUsersLine) {
  Owned program = fromSource("kernel void k(global int* out) {\n\n  *out = missing;\n}");
  EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_ERROR);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, ":3:10: error: use of undeclared identifier", buildLog(program));
  EXPECT_EQ(build(program, "-cl-no-such-option"), CL_INVALID_BUILD_OPTIONS);
}

TEST_F(ProgramTest, ACrashInTheCompilerIsABuildFailure) {
  Owned program = fromSource("#pragma clang __debug crash\n");
  EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "crash", buildLog(program));
  EXPECT_EQ(build(fromSource("constant char now[] = __TIME__;")), CL_SUCCESS);
}

TEST_F(ProgramTest, ARebuildWaitsForKernelsToGoAndThenReplacesTheCode) {
  Owned program = fromSource("kernel void k(global int* out) { *out = N; }");
  check(build(program, "-DN=1"));
  Owned kernel = create(clCreateKernel, program, "k");
  EXPECT_EQ(build(program, "-DN=2"), CL_INVALID_OPERATION);
  kernel.reset();
  for (int n : {2, 3}) {
    check(build(program, "-DN=" + std::to_string(n)));
    EXPECT_EQ(resultOf(program), n);
  }
}

TEST_F(ProgramTest, ABinaryRunsAgain) {
  Owned program = fromBinary(answerBinary());
  check(build(program));
  EXPECT_EQ(resultOf(program), 42);
}

TEST_F(ProgramTest, ADamagedBinaryIsInvalid) {
  std::string bytes = answerBinary();
  EXPECT_EQ(fromBinary(bytes.substr(0, bytes.size() - 1), CL_INVALID_BINARY), nullptr);
  EXPECT_EQ(fromBinary(storeAnswer, CL_INVALID_BINARY), nullptr);
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_EQ(fromBinary(bytes, CL_INVALID_BINARY), nullptr);
}

TEST_F(ProgramTest, OnlyCodeForAnotherCpuNeedsTheCompiler) {
  std::string bytes = answerBinary();
  image::Image image = image::deserialise(bytes).value();
  image.natives.at(0).features.emplace_back("no-such-feature");
  Owned foreign = fromBinary(image::serialise(image));
  {
    ScopedVariable compiler("WEFT_COMPILER", "/nonexistent/weftc");
    EXPECT_EQ(build(fromBinary(bytes)), CL_SUCCESS);
    EXPECT_EQ(build(foreign), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "no native code that fits this CPU", buildLog(foreign));
  }
  ASSERT_EQ(build(foreign), CL_SUCCESS);
  EXPECT_EQ(resultOf(foreign), 42);
}

TEST_F(ProgramTest, ObjectsAndLibrariesLink) {
  Owned caller = compiled("int f(int); kernel void k(global int* out) { *out = f(6); }");
  Owned callee = compiled("#include \"lib/seven.h\"\nint f(int x) { return x * SEVEN; }");
  Owned library = link({fromBinary(binaryOf(callee))}, "-create-library", CL_SUCCESS);
  EXPECT_EQ(query<cl_program_binary_type>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(resultOf(link({caller, library}, nullptr, CL_SUCCESS)), 42);

  EXPECT_NE(buildLog(link({caller}, nullptr, CL_LINK_PROGRAM_FAILURE)), "");
  link({caller, fromSource(storeAnswer)}, nullptr, CL_INVALID_OPERATION);
  link({caller, callee}, "-DX", CL_INVALID_LINKER_OPTIONS);
}

TEST_F(ProgramTest, KernelsDescribeTheirArguments) {
  Owned kernel = makeKernel("kernel void k(global const float4* restrict in, local int* scratch) {}");
  EXPECT_EQ(query<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(query<cl_bitfield>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_LOCAL);
  setArguments(kernel, nullptr, LocalBytes{100});
  EXPECT_EQ(query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE), 100U);
}

TEST_F(ProgramTest, ABuildWithACallbackGoesOnInTheBackground) {
  struct Meeting {
    std::shared_future<void> hasReturned;
    std::promise<cl_build_status> status;
    cl_device_id device = nullptr;
  };
  auto callback = [](cl_program program, void* data) {
    auto& meeting = *static_cast<Meeting*>(data);
    meeting.hasReturned.wait();
    std::exchange(meeting.status, {})
        .set_value(
            query<cl_build_status>(clGetProgramBuildInfo, program, meeting.device, CL_PROGRAM_BUILD_STATUS));
  };
  for (auto [value, expected] : {std::pair{"7", CL_BUILD_SUCCESS}, {"undeclared", CL_BUILD_ERROR}}) {
    std::promise<void> returned;
    Meeting meeting{returned.get_future(), {}, device};
    std::future status = meeting.status.get_future();
    Owned program = fromSource(std::string("kernel void k(global int* out) { *out = ") + value + "; }");
    ASSERT_EQ(clBuildProgram(program, 0, nullptr, "-w", +callback, &meeting), CL_SUCCESS);
    // These wait for the build, but not for its callback.
    if (expected == CL_BUILD_SUCCESS)
      EXPECT_EQ(run<int>(create(clCreateKernel, program, "k"), {{1}}, 1), std::vector{7});
    else
      EXPECT_NE(buildLog(program).find("undeclared"), std::string::npos);
    program.reset();
    returned.set_value();
    EXPECT_EQ(status.get(), expected);
  }
  auto ignore = [](cl_program, void*) {};
  EXPECT_EQ(clBuildProgram(fromSource("kernel void k() {}"), 0, nullptr, "-absent", +ignore, nullptr),
            CL_INVALID_BUILD_OPTIONS);
}

} // namespace
} // namespace weft::test
