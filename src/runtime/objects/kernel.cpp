#include "runtime/objects/kernel.h"

#include "runtime/objects/error.h"

#include <algorithm>
#include <bit>

namespace weft {

Kernel::Kernel(Program& program, std::string_view name)
    : program_(&program), binary_(program.executableBinary()) {
  findInfo(name, false);
  for (Device* device : program.devices()) {
    Build build = program.buildFor(*device);
    if (!build.executable) continue;
    const auto& kernels = build.binary->image.kernels;
    require(std::ranges::find(kernels, *info_) != kernels.end(), CL_INVALID_KERNEL_DEFINITION);
    targets_.push_back({device, build.binary, build.executable, &build.executable->kernel(name)});
  }
  program.attachKernel();
}

Kernel::Kernel(const Kernel& parent, const Device& device, std::string_view block)
    : program_(parent.program_), targets_{parent.targetFor(device)} {
  Target& target = targets_.front();
  binary_ = target.binary;
  findInfo(block, true);
  target.kernel = &target.program->kernel(block);
  program_->attachKernel();
}

void Kernel::findInfo(std::string_view name, bool isBlock) {
  auto found = std::ranges::find(binary_->image.kernels, name, &image::KernelInfo::name);
  require(found != binary_->image.kernels.end() && found->isBlock == isBlock, CL_INVALID_KERNEL_NAME);
  info_ = &*found;
  arguments_.resize(info_->arguments.size());
  values_.resize(info_->argumentBytes);
}

Ref<Kernel> Kernel::clone() const {
  auto copy = makeRef<Kernel>(*program_, info_->name);
  copy->arguments_ = arguments_;
  copy->values_ = values_;
  copy->indirect_ = indirect_;
  return copy;
}

Ref<Kernel> Kernel::freeze() const {
  Ref<Kernel> copy = clone();
  for (const Argument& argument : arguments_) {
    if (argument.buffer) copy->held_.emplace_back(argument.buffer);
    if (argument.queue) copy->held_.emplace_back(argument.queue);
  }
  for (const Ref<Buffer>& buffer : addressedBuffers()) copy->held_.emplace_back(buffer.get());
  return copy;
}

AddressHull Kernel::addresses() const {
  AddressHull hull = indirect_.svm;
  hull.add(indirect_.unified);
  if (std::ranges::count(indirect_.reachesAll, true) != 0) hull.addAll();
  for (const Argument& argument : arguments_)
    hull.add(argument.buffer ? argument.buffer->lentAddress() : argument.address);
  return hull;
}

std::vector<Ref<Buffer>> Kernel::addressedBuffers() const {
  std::vector<Ref<Buffer>> buffers;
  auto add = [&](uint64_t address) {
    if (Ref<Buffer> buffer = context().addressedBuffers().find(address)) buffers.push_back(std::move(buffer));
  };
  std::ranges::for_each(indirect_.deviceAddresses, add);
  for (const Argument& argument : arguments_)
    if (argument.isDeviceAddress) add(reinterpret_cast<uintptr_t>(argument.address));
  return buffers;
}

const Kernel::Target& Kernel::targetFor(const Device& device) const {
  for (const Device* whole = &device; whole; whole = whole->parent())
    if (auto found = std::ranges::find(targets_, whole, &Target::device); found != targets_.end())
      return *found;
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE);
}

DeviceKernel& Kernel::on(const Device& device) const { return *targetFor(device).kernel; }

void Kernel::setValue(size_t index, const void* value) {
  const image::KernelArgument& argument = info_->arguments[index];
  // An empty struct has no bytes, and `values_` may then have no address.
  std::copy_n(static_cast<const std::byte*>(value), argument.size, values_.data() + argument.offset);
  arguments_[index].isSet = true;
}

void Kernel::setBuffer(size_t index, Buffer* buffer) {
  setAddress(index, nullptr);
  arguments_[index].buffer = buffer;
}

void Kernel::setAddress(size_t index, const void* address) {
  arguments_[index] = {.address = address};
  setValue(index, static_cast<const void*>(&address));
}

void Kernel::setDeviceAddress(size_t index, uint64_t address) {
  setAddress(index, std::bit_cast<const void*>(address));
  arguments_[index].isDeviceAddress = true;
}

void Kernel::setQueue(size_t index, Queue& queue) {
  Queue* address = arguments_[index].queue = &queue;
  setValue(index, static_cast<const void*>(&address));
}

void Kernel::setLocalBytes(size_t index, size_t bytes) {
  arguments_[index] = {.isSet = true, .localBytes = bytes};
}

cl_ulong Kernel::localBytes(const Device& device) const {
  cl_ulong total = on(device).code().localBytes;
  for (const Argument& argument : arguments_)
    if (__builtin_add_overflow(total, argument.localBytes, &total)) return CL_ULONG_MAX;
  return total;
}

} // namespace weft
