// Seals the input as the body of an image, and uses it as an application would, on the CPU and FPGA devices.
// The runtime is whole, except that no native code is loaded: every kernel returns at once.
#include "abi/cpu.h"
#include "fuzz/mutate.h"
#include "image/native_target.h"
#include "image/serialise.h"
#include "support/opencl_fixture.h"
#include "support/scoped_variable.h"

/// Longer than any list of imports that an input can hold.
constexpr size_t tableSize = 1 << 16;

// These stand for the dynamic loader in this program's copy of native_library.cpp.
extern "C" void* pretendOpen(const char*, int) noexcept {
  static std::array<void*, tableSize> table;
  return table.data();
}

extern "C" void* pretendFind(void* table, const char* name) noexcept {
  weft::abi::KernelEntry nothing = [](auto...) {};
  return std::string_view(name).starts_with(weft::abi::entryPrefix) ? reinterpret_cast<void*>(nothing)
                                                                    : table;
}

extern "C" int pretendClose(void*) noexcept { return 0; }

namespace weft::fuzz {
namespace {

using namespace image;
using test::create;
using test::Owned;

Image sampleImage() {
  Image image;
  image.options = "--channel-depths=default";
  NativeCode& native = image.natives.emplace_back();
  native.triple = hostTriple();
  native.imports = {"printf", "sin.f32.4"};
  native.channels = {{.name = "c", .packetBytes = 4, .depth = 2, .io = {}}};
  native.sites = {"k.cl:1"};
  for (const char* name : {"plain", "fibre"}) {
    KernelInfo& kernel = image.kernels.emplace_back();
    kernel.name = name;
    for (ArgumentKind kind : {ArgumentKind::Global, ArgumentKind::Value, ArgumentKind::Local}) {
      kernel.arguments.push_back(
          {.name = "a", .typeName = "long", .kind = kind, .offset = kernel.argumentBytes, .size = 8});
      kernel.argumentBytes += 8;
    }
    native.kernels.push_back({.name = name,
                              .maxWorkGroupSize = 256,
                              .vectorWidth = 8,
                              .localBytes = 64,
                              .cpu = {.fusesGroups = true, .workspaceBytes = 256},
                              .checked = {{"k.cl:1"}, {"a"}, 4}});
  }
  native.kernels.back().fpga.usesChannels = true;
  return image;
}

std::string seal(std::string_view body) {
  std::string covered(reinterpret_cast<const char*>(&formatVersion), sizeof formatVersion);
  covered += body;
  Hash checksum = hashOf(covered);
  return "\x89WEFT\r\n\x1a" + std::string(reinterpret_cast<const char*>(&checksum), sizeof checksum) +
         covered;
}

/// A device, with a value for each kind of argument.
class Host {
public:
  explicit Host(cl_device_type type) {
    test::check(clGetDeviceIDs(nullptr, type, 1, &device_, nullptr));
    context_ = create(clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = create(clCreateCommandQueueWithProperties, context_, device_, nullptr);
    buffer_ = create(clCreateBuffer, context_, 0, 64, nullptr);
    pipe_ = create(clCreatePipe, context_, 0, 4, 4, nullptr);
    sampler_ = create(clCreateSamplerWithProperties, context_, nullptr);
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE1D;
    shape.image_width = 4;
    image_ = create(clCreateImage, context_, 0, &format, &shape, nullptr);
  }

  void use(const std::string& bytes, const Image& image) const {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    size_t size = bytes.size();
    Owned program(clCreateProgramWithBinary(context_, 1, &device_, &size, &data, nullptr, nullptr));
    if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) return;
    for (const KernelInfo& info : image.kernels) {
      Owned kernel(clCreateKernel(program, info.name.c_str(), nullptr));
      for (cl_uint index = 0; index < info.arguments.size(); ++index)
        setArgument(kernel, index, info.arguments[index]);
      ask(kernel);
      launch(kernel, info);
    }
  }

private:
  void setArgument(cl_kernel kernel, cl_uint index, const KernelArgument& argument) const {
    auto set = [&](const void* handle) {
      clSetKernelArg(kernel, index, sizeof handle, static_cast<const void*>(&handle));
    };
    static const std::array<char, 4096> value{};
    switch (argument.kind) {
    case ArgumentKind::Value:
      if (argument.size <= value.size()) clSetKernelArg(kernel, index, argument.size, value.data());
      break;
    case ArgumentKind::Local: clSetKernelArg(kernel, index, 100, nullptr); break;
    case ArgumentKind::Image: set(image_); break;
    case ArgumentKind::Sampler: set(sampler_); break;
    case ArgumentKind::Pipe: set(pipe_); break;
    default: set(buffer_);
    }
  }

  void ask(cl_kernel kernel) const {
    std::array<char, 64> answer{};
    for (cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER; name <= CL_KERNEL_ARG_NAME; ++name)
      clGetKernelArgInfo(kernel, 0, name, answer.size(), answer.data(), nullptr);
    for (cl_uint name = CL_KERNEL_WORK_GROUP_SIZE; name <= CL_KERNEL_PRIVATE_MEM_SIZE; ++name)
      clGetKernelWorkGroupInfo(kernel, device_, name, answer.size(), answer.data(), nullptr);
    const size_t given = 12;
    for (cl_uint name : {CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                         CL_KERNEL_MAX_NUM_SUB_GROUPS, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT})
      clGetKernelSubGroupInfo(kernel, device_, name, sizeof given, &given, answer.size(), answer.data(),
                              nullptr);
  }

  void launch(cl_kernel kernel, const KernelInfo& info) const {
    const std::array<size_t, 3> global{24, 3, 2};
    const std::array<size_t, 3> local{5, 2, 1};
    const std::array<size_t, 3> farOffset{abi::narrowIdLimit, 0, 0};
    const size_t* offset = info.attributes.empty() ? nullptr : farOffset.data();
    for (const size_t* size : {local.data(), static_cast<const size_t*>(nullptr)})
      clEnqueueNDRangeKernel(queue_, kernel, 3, offset, global.data(), size, 0, nullptr, nullptr);
    clFinish(queue_);
  }

  cl_device_id device_ = nullptr;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_mem> buffer_;
  Owned<cl_mem> pipe_;
  Owned<cl_mem> image_;
  Owned<cl_sampler> sampler_;
};

const std::array<Host, 2>& hosts() {
  static const auto* both = [] {
    setenv("WEFT_DEVICES", "cpu,fpga", 1);
    // Neither a compiler nor a cache.
    setenv("WEFT_COMPILER", "/dev/null/weftc", 1);
    setenv("WEFT_CACHE_DIR", "/dev/null/cache", 1);
    return new std::array{Host(CL_DEVICE_TYPE_CPU), Host(CL_DEVICE_TYPE_ACCELERATOR)};
  }();
  return *both;
}

void exercise(std::string_view input) {
  deserialise(input);
  std::string bytes = seal(input);
  std::optional<Image> image = deserialise(bytes);
  if (!image) return;
  expect(deserialise(serialise(*image)) == image, "an image survives a round trip");
  // The length of this table is a fact about the native code, which is trusted.
  if (std::ranges::any_of(image->natives,
                          [](const NativeCode& code) { return code.variableCount > tableSize; }))
    return;
  // Checked code is loaded only in checking mode.
  bool isChecked = !image->natives.empty() && image->natives.front().variant.isChecked;
  test::ScopedVariable checking("WEFT_CHECK", isChecked ? "1" : "0");
  for (const Host& host : hosts()) host.use(bytes, *image);
}

} // namespace
} // namespace weft::fuzz

using namespace weft::fuzz;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's.
extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                                                         size_t capacity, unsigned seed) {
  return mutateRecord(data, size, capacity, seed, sampleImage);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  exercise(textOf(data, size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
