#pragma once

#include "image/protocol.h"
#include "image/spirv.h"
#include "runtime/objects/context.h"
#include "runtime/objects/device.h"

#include <functional>
#include <optional>

namespace weft {

/// An image together with its serialised form.
struct Binary {
  std::string bytes;
  image::Image image;

  /// Throws CL_INVALID_BINARY with the cause.
  static std::shared_ptr<const Binary> parse(std::string bytes);
};

/// The state of a program on one device.
struct Build {
  Device* device = nullptr;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::shared_ptr<const Binary> binary;
  /// For captures, and only while they are on.
  std::vector<image::FileRead> filesRead{};
  std::string workingDirectory{};
  /// Set once an executable has been built.
  Ref<DeviceProgram> executable;
};

enum class BuildResult { Success, InvalidOptions, NoCompiler, Failure };

class Program final : public _cl_program, public Counted {
public:
  /// Without source, the program comes from the binaries in `builds` or is about to be linked.
  Program(Context& context, std::vector<Build> builds, std::optional<std::string> source, bool isLinked);
  /// Throws CL_INVALID_VALUE, with the cause, unless `il` starts as SPIR-V does.
  Program(Context& context, std::vector<Build> builds, std::string_view il);

  Context& context() const { return *context_; }
  const std::vector<Device*>& devices() const { return devices_; }
  const std::optional<std::string>& source() const { return source_; }
  /// As it was given; empty if the program is not from IL.
  const std::string& il() const { return il_; }
  /// With the constants set so far. Requires a program from IL.
  std::string specialisedIl() const;
  /// For the builds that follow. Throws the codes of clSetProgramSpecializationConstant.
  void specialise(uint32_t id, size_t size, const void* value);
  /// Throws CL_INVALID_DEVICE for a device that is not the program's. A sub-device with no build of its own
  /// has its parent's.
  Build buildFor(const Device& device) const;
  /// A binary that lists the kernels. Throws CL_INVALID_PROGRAM_EXECUTABLE if no device has an executable.
  /// As in Intel's runtime, an FPGA device's executable binary needs no `build`: this does it.
  std::shared_ptr<const Binary> executableBinary();

  /// These throw CL_INVALID_OPERATION while the program has kernels or is being built.
  BuildResult build(std::span<Device* const> devices, const std::string& options);
  /// As `build`, but on another thread, which then calls `done`. Returns false, having done nothing, if there
  /// is no compiling to wait for or the options are at fault.
  bool startBuild(std::span<Device* const> devices, const std::string& options, std::function<void()> done);
  /// Waits for such a build, if there is one.
  void awaitBuild() const;
  BuildResult compile(std::span<Device* const> devices, const std::string& options,
                      const std::vector<image::Header>& headers);
  BuildResult link(Device& device, const std::string& options, std::vector<std::string> images);

  /// While a kernel is attached, the builds stay as they are.
  void attachKernel();
  void detachKernel();

private:
  void buildDesigns();
  size_t indexOf(const Device& device) const;
  bool hasCode() const { return source_ || spirv_; }
  image::Request codeRequest(image::Action action, const std::string& options,
                             std::vector<image::Header> headers = {}) const;
  using Action = std::function<BuildResult(Build&)>;
  /// Marks the devices' builds as in progress, and returns those that are to replace them.
  std::vector<Build> claim(std::span<Device* const> devices, const std::string& options);
  /// Runs `action` on each, without the lock, so that queries stay quick.
  BuildResult complete(std::vector<Build> results, const Action& action);
  BuildResult rebuild(std::span<Device* const> devices, const std::string& options, const Action& action) {
    return complete(claim(devices, options), action);
  }

  Ref<Context> context_;
  std::vector<Device*> devices_;
  std::optional<std::string> source_;
  std::string il_;
  bool isLinked_;
  /// Held by `buildDesigns`, so that threads which create kernels at once all find them built.
  Mutex designMutex_;
  mutable Mutex mutex_;
  /// With the specialisation constants set so far.
  std::optional<image::SpirvModule> spirv_;
  std::vector<Build> builds_;
  size_t kernelCount_ = 0;
  /// The process in which `startBuild` is at work, which after a fork is not this one; or zero.
  std::atomic<int32_t> buildingIn_ = 0;
};

} // namespace weft
