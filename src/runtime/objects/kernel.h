#pragma once

#include "runtime/build/program.h"

namespace weft {

/// A kernel of a program, and the arguments set so far.
class Kernel final : public _cl_kernel, public Counted {
public:
  struct Argument {
    bool isSet = false;
    /// Not held: as the specification says, only a command keeps its buffers alive.
    Buffer* buffer = nullptr;
    size_t localBytes = 0;
    /// Of shared memory.
    const void* address = nullptr;
  };

  Kernel(Program& program, std::string_view name);
  ~Kernel() override { program_->detachKernel(); }
  Ref<Kernel> clone() const;
  /// A clone that holds its buffers, and whose arguments must stay as they are.
  Ref<Kernel> freeze() const;

  Program& program() const { return *program_; }
  Context& context() const { return program_->context(); }
  const image::KernelInfo& info() const { return *info_; }
  /// Throws CL_INVALID_PROGRAM_EXECUTABLE if the program was built neither for `device` nor for a device that
  /// it is part of.
  DeviceKernel& on(const Device& device) const;

  /// Each requires an argument of the matching kind.
  void setValue(size_t index, const void* value);
  void setBuffer(size_t index, Buffer* buffer);
  void setAddress(size_t index, const void* address);
  void setLocalBytes(size_t index, size_t bytes);

  /// What clSetKernelExecInfo has said about the shared memory that the kernel reaches through memory.
  struct IndirectAccess {
    AddressHull svm;
    AddressHull unified;
    /// For host, device and shared allocations.
    std::array<bool, 3> reachesAll{};
  };
  IndirectAccess& indirectAccess() { return indirect_; }
  /// The application's addresses that a launch may use.
  AddressHull addresses() const;

  const std::vector<Argument>& arguments() const { return arguments_; }
  /// The argument block, with only values and SVM addresses filled in.
  std::span<const std::byte> values() const { return values_; }
  /// The kernel's own local memory and that of its arguments.
  cl_ulong localBytes(const Device& device) const;

private:
  struct Target {
    const Device* device;
    Ref<DeviceProgram> program;
    DeviceKernel* kernel;
  };

  Ref<Program> program_;
  std::shared_ptr<const Binary> binary_;
  const image::KernelInfo* info_ = nullptr;
  std::vector<Target> targets_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_;
  IndirectAccess indirect_;
  std::vector<Ref<Buffer>> held_;
};

} // namespace weft
