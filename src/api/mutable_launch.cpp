// Launches in command buffers, which cl_khr_command_buffer_mutable_dispatch lets the application change.
#include "api/kernel.h"
#include "api/recordable.h"
#include "runtime/objects/launch_rules.h"

#include <map>

// NOLINTNEXTLINE(clang-diagnostic-reserved-*, readability-identifier-naming): Khronos chose this name.
struct _cl_mutable_command_khr : weft::Handle<weft::khr::invalidMutableCommand> {};

namespace weft::khr {
namespace {

/// What the application has asked for.
struct Request {
  /// Frozen, if the launch may change.
  Ref<Kernel> kernel;
  /// The local size is all zeros unless it was given.
  NdRange range;

  bool hasLocalSize() const { return range.localSize != Extent{}; }
  bool isUniform() const { return !hasLocalSize() || range.isUniform(); }
  void setLocalSize(const size_t* size) {
    range.localSize = {1, 1, 1};
    std::copy_n(size, range.dimensions, range.localSize.begin());
    require(std::ranges::min(range.localSize) != 0, CL_INVALID_WORK_GROUP_SIZE);
  }

  Step makeStep(const CommandBuffer& buffer, bool mayLackArguments) const {
    Step step;
    Command command(buffer, step);
    command.checkContext(kernel->context());
    step.isUnfinished = mayLackArguments && !hasAllArguments(*kernel);
    if (!step.isUnfinished)
      launchKernel(command, kernel.get(), range.dimensions, range.offset.data(), range.globalSize.data(),
                   hasLocalSize() ? range.localSize.data() : nullptr);
    return step;
  }
};

struct MutableLaunch final : _cl_mutable_command_khr, Counted {
  MutableLaunch(CommandBuffer& buffer, Kernel& original, std::vector<cl_properties> properties,
                Request request)
      : buffer(buffer), original(&original), properties(std::move(properties)), request(std::move(request)) {}

  bool allows(cl_bitfield field) const {
    return propertyIn(properties, updatableFields).value_or(allFields) & field;
  }
  Step makeStep(const Request& wanted) const {
    return wanted.makeStep(buffer, buffer.isMutable() && allows(argumentsField));
  }

  CommandBuffer& buffer;
  Ref<Kernel> original;
  std::vector<cl_properties> properties;
  Request request;
  SyncPoint point = 0;
};

void changeKernel(Request& request, const LaunchChange& change) {
  Ref<Kernel> kernel = request.kernel->clone();
  for (const Setting& argument : checkedList(change.argumentCount, change.arguments))
    setArgument(*kernel, argument.which, argument.size, argument.value);
  for (const Setting& argument : checkedList(change.svmArgumentCount, change.svmArguments))
    setSvmArgument(*kernel, argument.which, argument.value);
  for (const Setting& item : checkedList(change.execInfoCount, change.execInfo))
    setExecInfo(*kernel, item.which, item.size, item.value);
  request.kernel = kernel->freeze();
}

void apply(const LaunchChange& change, const MutableLaunch& launch, Request& request) {
  NdRange& range = request.range;
  require(change.dimensions == 0 || change.dimensions == range.dimensions, CL_INVALID_OPERATION);
  auto check = [&](bool isChanged, cl_bitfield field) {
    require(!isChanged || launch.allows(field), CL_INVALID_OPERATION);
  };
  check(change.offset, offsetField);
  check(change.globalSize, globalSizeField);
  check(change.localSize, localSizeField);
  check(change.argumentCount || change.svmArgumentCount, argumentsField);
  check(change.execInfoCount, execInfoField);
  changeKernel(request, change);
  if (change.offset) std::copy_n(change.offset, range.dimensions, range.offset.begin());
  if (change.globalSize) std::copy_n(change.globalSize, range.dimensions, range.globalSize.begin());
  if (change.localSize) request.setLocalSize(change.localSize);
}

void queryLaunch(const MutableLaunch& launch, cl_uint name, InfoWriter out) {
  const NdRange& range = launch.request.range;
  auto writeSizes = [&](const Extent& sizes) {
    out.writeArray<size_t>(std::span(sizes).first(range.dimensions));
  };
  switch (name) {
  case launchQueueQuery: return out.write<cl_command_queue>(&launch.buffer.queue());
  case launchBufferQuery: return out.write<CommandBufferHandle>(&launch.buffer);
  case launchTypeQuery: return out.write<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
  case launchPropertiesQuery: return out.writeArray<cl_properties>(launch.properties);
  case launchKernelQuery: return out.write<cl_kernel>(launch.original.get());
  case launchDimensionsQuery: return out.write<cl_uint>(range.dimensions);
  case launchOffsetQuery: return writeSizes(range.offset);
  case launchGlobalSizeQuery: return writeSizes(range.globalSize);
  case launchLocalSizeQuery: return writeSizes(range.localSize);
  default: throw Error(CL_INVALID_VALUE);
  }
}

std::vector<cl_properties> checkedProperties(const cl_properties* given, const CommandBuffer& buffer,
                                             bool hasLocalSize) {
  std::vector list = copyProperties(given, CL_INVALID_VALUE);
  checkPropertyNames(list, {updatableFields, launchAsserts}, CL_INVALID_VALUE);
  require(!(propertyIn(list, updatableFields).value_or(0) & ~allFields), CL_INVALID_OPERATION);
  cl_bitfield asserts = propertyIn(list, launchAsserts).value_or(0) |
                        propertyIn(buffer.properties(), bufferAsserts).value_or(0);
  require(asserts == 0 || (asserts == noMoreGroupsAssert && hasLocalSize), CL_INVALID_VALUE);
  return list;
}

} // namespace

cl_int clCommandNDRangeKernelKHR(CommandBufferHandle handle, cl_command_queue queue,
                                 const cl_properties* properties, cl_kernel kernelHandle, cl_uint dimensions,
                                 const size_t* offset, const size_t* globalSize, const size_t* localSize,
                                 cl_uint waitCount, const SyncPoint* waitList, SyncPoint* pointOut,
                                 MutableHandle* mutableOut) {
  return guard([&] {
    CommandBuffer& buffer = checkedRecording(handle, queue, waitCount, waitList);
    std::vector list = checkedProperties(properties, buffer, localSize != nullptr);
    auto& kernel = checked<Kernel>(kernelHandle);
    Request request{mutableOut ? kernel.freeze() : &kernel, checkedRange(dimensions, offset, globalSize)};
    request.range.localSize = {};
    if (localSize && (localSize[0] != 0 || itemCount(request.range.globalSize) != 0))
      request.setLocalSize(localSize);
    Ref<MutableLaunch> launch =
        mutableOut ? makeRef<MutableLaunch>(buffer, kernel, std::move(list), request) : nullptr;
    SyncPoint point =
        buffer.record(launch ? launch->makeStep(request) : request.makeStep(buffer, false), launch.get());
    if (pointOut) *pointOut = point;
    if (!launch) return;
    launch->point = point;
    *mutableOut = launch.get();
  });
}

cl_int clUpdateMutableCommandsKHR(CommandBufferHandle handle, cl_uint count, const cl_uint* types,
                                  const void** changes) {
  return guard([&] {
    auto& buffer = checked<CommandBuffer>(handle);
    require(buffer.isFinal() && buffer.isMutable(), CL_INVALID_OPERATION);
    for (cl_uint type : checkedList(count, types)) require(type == launchChangeType, CL_INVALID_VALUE);
    std::map<MutableLaunch*, Request> changed;
    for (const void* given : checkedList(count, changes)) {
      require(given != nullptr, CL_INVALID_VALUE);
      const auto& change = *static_cast<const LaunchChange*>(given);
      auto& launch = checked<MutableLaunch>(change.command);
      require(&launch.buffer == &buffer, invalidMutableCommand);
      apply(change, launch, changed.try_emplace(&launch, launch.request).first->second);
    }
    std::vector<CommandBuffer::Update> updates;
    for (const auto& [launch, request] : changed) {
      updates.push_back({launch->point, launch->makeStep(request)});
      require(request.isUniform() == launch->request.isUniform(), CL_INVALID_OPERATION);
    }
    buffer.update(updates);
    for (auto& [launch, request] : changed) launch->request = std::move(request);
  });
}

cl_int clGetMutableCommandInfoKHR(MutableHandle handle, cl_uint name, size_t size, void* value,
                                  size_t* sizeOut) {
  return guard([&] { queryLaunch(checked<MutableLaunch>(handle), name, {size, value, sizeOut}); });
}

} // namespace weft::khr
