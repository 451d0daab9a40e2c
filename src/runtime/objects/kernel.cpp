#include "runtime/objects/kernel.h"

#include "runtime/objects/error.h"

#include <algorithm>

namespace weft {

Kernel::Kernel(Program& program, std::string_view name)
    : program_(&program), binary_(program.executableBinary()) {
  auto found = std::ranges::find(binary_->image.kernels, name, &image::KernelInfo::name);
  require(found != binary_->image.kernels.end(), CL_INVALID_KERNEL_NAME);
  info_ = &*found;
  for (Device* device : program.devices()) {
    Build build = program.buildFor(*device);
    if (!build.executable) continue;
    const auto& kernels = build.binary->image.kernels;
    require(std::ranges::find(kernels, *info_) != kernels.end(), CL_INVALID_KERNEL_DEFINITION);
    targets_.push_back({device, build.executable, &build.executable->kernel(name)});
  }
  arguments_.resize(info_->arguments.size());
  values_.resize(info_->argumentBytes);
  program.attachKernel();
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
  for (const Argument& argument : arguments_)
    if (argument.buffer) copy->held_.emplace_back(argument.buffer);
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

DeviceKernel& Kernel::on(const Device& device) const {
  for (const Device* whole = &device; whole; whole = whole->parent())
    if (auto found = std::ranges::find(targets_, whole, &Target::device); found != targets_.end())
      return *found->kernel;
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE);
}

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
