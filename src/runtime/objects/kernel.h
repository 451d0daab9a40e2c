#pragma once

#include "runtime/build/program.h"
#include "runtime/objects/queue.h"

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
    /// The address lies in a buffer instead.
    bool isDeviceAddress = false;
    /// Not held either.
    Queue* queue = nullptr;
  };

  Kernel(Program& program, std::string_view name);
  /// One that runs a block of `parent`'s program on `device`, and nowhere else.
  Kernel(const Kernel& parent, const Device& device, std::string_view block);
  ~Kernel() override { program_->detachKernel(); }
  Ref<Kernel> clone() const;
  /// A clone that holds its buffers and queues, and whose arguments must stay as they are.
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
  void setDeviceAddress(size_t index, uint64_t address);
  void setQueue(size_t index, Queue& queue);
  void setLocalBytes(size_t index, size_t bytes);

  /// What clSetKernelExecInfo has said about the memory that the kernel reaches through memory.
  struct IndirectAccess {
    AddressHull svm;
    AddressHull unified;
    /// For host, device and shared allocations.
    std::array<bool, 3> reachesAll{};
    std::vector<uint64_t> deviceAddresses;
  };
  IndirectAccess& indirectAccess() { return indirect_; }
  /// The application's addresses that a launch may use.
  AddressHull addresses() const;
  /// The buffers that it has been given by their addresses.
  std::vector<Ref<Buffer>> addressedBuffers() const;

  const std::vector<Argument>& arguments() const { return arguments_; }
  /// The argument block, with only values and SVM addresses filled in.
  std::span<const std::byte> values() const { return values_; }
  /// The kernel's own local memory and that of its arguments.
  cl_ulong localBytes(const Device& device) const;

private:
  struct Target {
    const Device* device;
    std::shared_ptr<const Binary> binary;
    Ref<DeviceProgram> program;
    DeviceKernel* kernel;
  };

  const Target& targetFor(const Device& device) const;
  void findInfo(std::string_view name, bool isBlock);

  Ref<Program> program_;
  std::shared_ptr<const Binary> binary_;
  const image::KernelInfo* info_ = nullptr;
  std::vector<Target> targets_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_;
  IndirectAccess indirect_;
  std::vector<Ref<Counted>> held_;
};

} // namespace weft
