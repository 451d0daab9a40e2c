#include "tools/weft/replayed_launch.h"

#include "abi/image_descriptor.h"
#include "base/os/sync.h"
#include "tools/weft/header_tree.h"

#include <cstring>

namespace weft::tool {
namespace {

double secondsSince(uint64_t start) { return static_cast<double>(monotonicTime() - start) / 1e9; }

constexpr abi::Extent origin{};

} // namespace

ReplayedLaunch::ReplayedLaunch(const image::Capture& capture, std::string_view file, cl_device_id device)
    : capture_(capture), file_(file),
      context_(create("making a context", cl_.clReleaseContext, cl_.clCreateContext, nullptr, 1, &device,
                      nullptr, nullptr)),
      queue_(create("making a queue", cl_.clReleaseCommandQueue, cl_.clCreateCommandQueue, context_.get(),
                    device, 0)),
      isStale_(capture.memories.size(), true) {
  build(device);
  for (size_t index = 0; index < capture.memories.size(); ++index)
    buffers_.emplace_back(nullptr, cl_.clReleaseMemObject);
  for (cl_uint index = 0; index < capture.arguments.size(); ++index) setArgument(index);
}

void ReplayedLaunch::build(cl_device_id device) {
  HeaderTree headers(capture_);
  uint64_t start = monotonicTime();
  const char* text = capture_.program.c_str();
  const auto* bytes = reinterpret_cast<const unsigned char*>(text);
  size_t size = capture_.program.size();
  auto make = [&](const char* action, auto function, auto... arguments) {
    program_ = create(action, cl_.clReleaseProgram, function, context_.get(), arguments...);
  };
  if (capture_.form == image::ProgramForm::Source)
    make("taking the source", cl_.clCreateProgramWithSource, 1, &text, &size);
  else if (capture_.form == image::ProgramForm::Spirv)
    make("taking the SPIR-V", cl_.clCreateProgramWithIL, text, size);
  else
    make("the capture has only a Weft image, so give the source with '--source': loading it",
         cl_.clCreateProgramWithBinary, 1, &device, &size, &bytes, nullptr);
  if (cl_.clBuildProgram(program_.get(), 1, &device, headers.redirect(capture_.options).c_str(), nullptr,
                         nullptr) != CL_SUCCESS)
    throw std::runtime_error("the build failed:\n" + queryText(cl_.clGetProgramBuildInfo, program_.get(),
                                                               device, CL_PROGRAM_BUILD_LOG));
  kernel_ = create("finding the kernel '" + capture_.kernel + "'", cl_.clReleaseKernel, cl_.clCreateKernel,
                   program_.get(), capture_.kernel.c_str());
  buildSeconds_ = secondsSince(start);
}

cl_mem ReplayedLaunch::bufferFor(const image::CapturedArgument& argument, const std::string& action) {
  if (argument.memory == 0) return nullptr;
  size_t size = capture_.memories[argument.memory - 1].before.size;
  Owned<cl_mem>& whole = buffers_[argument.memory - 1];
  if (!whole)
    whole = create(action, cl_.clReleaseMemObject, cl_.clCreateBuffer, context_.get(), 0, size, nullptr);
  if (argument.size == size) return whole.get();
  cl_buffer_region part{argument.offset, argument.size};
  return views_
      .emplace_back(create(action + " to a sub-buffer", cl_.clReleaseMemObject, cl_.clCreateSubBuffer,
                           whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &part))
      .get();
}

cl_mem ReplayedLaunch::imageFor(const image::CapturedArgument& argument, const std::string& action) {
  for (auto [other, object] : images_)
    if (other->memory == argument.memory && other->offset == argument.offset &&
        other->imageSize == argument.imageSize && other->channelOrder == argument.channelOrder &&
        other->channelType == argument.channelType)
      return object;
  cl_image_format format{argument.channelOrder, argument.channelType};
  auto [width, height, depth] = argument.imageSize;
  cl_image_desc shape{};
  shape.image_type = argument.imageType;
  shape.image_width = width;
  shape.image_height = height;
  shape.image_depth = depth;
  shape.image_array_size = argument.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth;
  if (argument.imageType == CL_MEM_OBJECT_IMAGE1D_BUFFER) shape.buffer = bufferFor(argument, action);
  cl_mem_flags flags =
      argument.declared.access == image::AccessQualifier::ReadOnly ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  cl_mem object = views_
                      .emplace_back(create(action, cl_.clReleaseMemObject, cl_.clCreateImage, context_.get(),
                                           flags, &format, &shape, nullptr))
                      .get();
  if (shape.buffer) return object;
  // The platform reads the capture's bytes by these numbers.
  bool isRowOfLayers = argument.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  uint64_t step = argument.slicePitch ? argument.slicePitch : argument.rowPitch;
  uint64_t steps = argument.slicePitch && !isRowOfLayers ? depth : height;
  if (argument.rowPitch == 0 || steps > argument.size / step || (depth > 1 && !argument.slicePitch))
    throw std::runtime_error("the capture is malformed");
  images_.emplace_back(&argument, object);
  return object;
}

void ReplayedLaunch::setArgument(cl_uint index) {
  const image::CapturedArgument& argument = capture_.arguments[index];
  std::string action = "setting argument " + std::to_string(index) + " '" + argument.declared.name + "'";
  auto set = [&](size_t size, const void* value) {
    check(cl_.clSetKernelArg(kernel_.get(), index, size, value), action);
  };
  switch (argument.declared.kind) {
  case image::ArgumentKind::Value: return set(argument.value.size(), argument.value.data());
  case image::ArgumentKind::Local: return set(argument.size, nullptr);
  case image::ArgumentKind::Sampler: {
    unsigned bits = static_cast<unsigned char>(argument.value[0]);
    cl_addressing_mode addressing =
        CL_ADDRESS_NONE + (bits & abi::SamplerAddressMask) / abi::SamplerClampToEdge;
    cl_sampler sampler =
        samplers_
            .emplace_back(create(action, cl_.clReleaseSampler, cl_.clCreateSampler, context_.get(),
                                 bits & abi::SamplerNormalised, addressing,
                                 bits & abi::SamplerLinear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST))
            .get();
    return set(sizeof(cl_sampler), static_cast<const void*>(&sampler));
  }
  default:
    cl_mem object = argument.declared.kind == image::ArgumentKind::Image ? imageFor(argument, action)
                                                                         : bufferFor(argument, action);
    set(sizeof(cl_mem), static_cast<const void*>(&object));
  }
}

double ReplayedLaunch::run() {
  auto inputOf = [&](size_t memory) { return bytesOf(capture_.memories[memory].before, file_); };
  if (runs_++ == 1) {
    std::vector<std::string> now = results();
    for (size_t index = 0; index < now.size(); ++index) isStale_[index] = now[index] != inputOf(index);
  }
  for (size_t index = 0; index < buffers_.size(); ++index)
    if (buffers_[index] && isStale_[index])
      check(cl_.clEnqueueWriteBuffer(queue_.get(), buffers_[index].get(), CL_TRUE, 0, inputOf(index).size(),
                                     inputOf(index).data(), 0, nullptr, nullptr),
            "writing a buffer");
  for (auto [argument, object] : images_)
    if (isStale_[argument->memory - 1])
      check(cl_.clEnqueueWriteImage(queue_.get(), object, CL_TRUE, origin.data(), argument->imageSize.data(),
                                    argument->rowPitch, argument->slicePitch,
                                    inputOf(argument->memory - 1).data() + argument->offset, 0, nullptr,
                                    nullptr),
            "writing an image object");
  uint64_t start = monotonicTime();
  check(cl_.clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), capture_.dimensions, capture_.offset.data(),
                                   capture_.globalSize.data(),
                                   capture_.localSize[0] ? capture_.localSize.data() : nullptr, 0, nullptr,
                                   nullptr),
        "the launch");
  check(cl_.clFinish(queue_.get()), "the launch");
  return secondsSince(start);
}

std::vector<std::string> ReplayedLaunch::results() const {
  std::vector<std::string> memories;
  for (size_t index = 0; index < buffers_.size(); ++index) {
    std::string& bytes = memories.emplace_back(bytesOf(capture_.memories[index].before, file_));
    if (buffers_[index])
      check(cl_.clEnqueueReadBuffer(queue_.get(), buffers_[index].get(), CL_TRUE, 0, bytes.size(),
                                    bytes.data(), 0, nullptr, nullptr),
            "reading a buffer");
  }
  for (auto [argument, object] : images_)
    if (argument->declared.access != image::AccessQualifier::ReadOnly)
      check(cl_.clEnqueueReadImage(queue_.get(), object, CL_TRUE, origin.data(), argument->imageSize.data(),
                                   argument->rowPitch, argument->slicePitch,
                                   &memories[argument->memory - 1][argument->offset], 0, nullptr, nullptr),
            "reading an image object");
  return memories;
}

} // namespace weft::tool
