#include "runtime/build/program.h"

#include "base/os/process.h"
#include "base/os/threads.h"
#include "image/serialise.h"
#include "runtime/build/compiler.h"
#include "runtime/build/debug_source.h"
#include "runtime/objects/error.h"
#include "runtime/trace/capture.h"
#include "runtime/trace/trace.h"

#include <mutex>
#include <sstream>

namespace weft {
namespace {

image::Request linkRequest(std::vector<std::string> images, const std::string& options) {
  image::Request request;
  request.action = image::Action::Link;
  request.images = std::move(images);
  request.options = options;
  return request;
}

BuildResult adopt(Build& build, std::shared_ptr<const Binary> binary, const image::Request& origin = {}) {
  if (binary->image.kind == image::ImageKind::Executable) {
    uint64_t start = monotonicTime();
    build.executable = build.device->load(binary->image, binary->bytes);
    if (trace::isOn()) trace::addLoad(binary->image, start);
    if (profile::depth() >= profile::Depth::Lines) profile::addProgram(binary->bytes, origin);
  }
  build.binary = std::move(binary);
  return BuildResult::Success;
}

BuildResult runCompiler(Build& build, image::Request request) {
  if (!compilerIsAvailable()) {
    build.log = "error: there is no compiler at " + compilerPath() + '\n';
    return BuildResult::NoCompiler;
  }
  build.device->address(request);
  image::Response response = compile(request);
  if (!response.sourceFolder.empty()) keepSourceForDebuggers(request);
  if (isCapturing()) {
    build.filesRead = response.filesRead;
    build.workingDirectory = workingDirectory();
  }
  build.log = std::move(response.log);
  switch (response.status) {
  case image::Status::Success: return adopt(build, Binary::parse(std::move(response.image)), request);
  case image::Status::InvalidOptions: return BuildResult::InvalidOptions;
  default: return BuildResult::Failure;
  }
}

/// Whether the options only define macros and name folders, as most do. Those are valid whatever they say.
bool areOnlyForPreprocessor(const std::string& options) {
  if (options.find_first_of("\"'\\") != std::string::npos) return false;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (!word.starts_with("-D") && !word.starts_with("-I")) return false;
    if (word.size() == 2 && !(words >> word)) return false;
  }
  return true;
}

/// Options do not change a binary, but must be valid. Only the compiler can tell, so without one all pass.
bool acceptsOptions(Build& build) {
  if (areOnlyForPreprocessor(build.options) || !compilerIsAvailable()) return true;
  image::Request request;
  request.action = image::Action::Compile;
  request.options = build.options;
  build.device->address(request);
  image::Response response = compile(std::move(request));
  if (response.status != image::Status::InvalidOptions) return true;
  build.log = std::move(response.log);
  return false;
}

} // namespace

std::shared_ptr<const Binary> Binary::parse(std::string bytes) {
  std::string cause;
  std::optional<image::Image> image = image::deserialise(bytes, &cause);
  if (!image && (bytes.starts_with("\177ELF") || bytes.find(".acl.") != std::string::npos))
    cause = "this is not a Weft image. Another compiler's binary, such as a bitstream for an FPGA board, "
            "cannot be "
            "run or emulated; rebuild it from its source with weftc, or with Weft's 'aoc -march=emulator'";
  if (!image) throw Error(CL_INVALID_BINARY, cause);
  return std::make_shared<const Binary>(Binary{std::move(bytes), std::move(*image)});
}

Program::Program(Context& context, std::vector<Build> builds, std::optional<std::string> source,
                 bool isLinked)
    : context_(&context), source_(std::move(source)), isLinked_(isLinked), builds_(std::move(builds)) {
  for (const Build& build : builds_) devices_.push_back(build.device);
}

Program::Program(Context& context, std::vector<Build> builds, std::string_view il)
    : Program(context, std::move(builds), std::nullopt, false) {
  il_ = il;
  spirv_ = image::SpirvModule::parse(il);
  if (!spirv_)
    throw Error(CL_INVALID_VALUE, "this is not SPIR-V: it lacks the header, or is not whole words");
}

std::string Program::specialisedIl() const {
  std::lock_guard lock(mutex_);
  return std::string(spirv_->bytes());
}

void Program::specialise(uint32_t id, size_t size, const void* value) {
  std::lock_guard lock(mutex_);
  if (!spirv_) throw Error(CL_INVALID_PROGRAM);
  size_t bytes = spirv_->constantBytes(id);
  require(bytes != 0, CL_INVALID_SPEC_ID);
  require(value && size == bytes, CL_INVALID_VALUE);
  spirv_->setConstant(id, value);
}

image::Request Program::codeRequest(image::Action action, const std::string& options,
                                    std::vector<image::Header> headers) const {
  image::Request request;
  request.action = action;
  request.options = options;
  if (std::string extra = environmentVariable("WEFT_BUILD_OPTIONS"); !extra.empty())
    request.options += ' ' + extra;
  if (source_) {
    request.headers = std::move(headers);
    request.source = *source_;
    request.openClMinor = openClMinor();
    request.sourceFolder = sourceFolderFor(request);
  } else if (std::lock_guard lock(mutex_); spirv_) {
    request.source = spirv_->bytes();
    request.translator = spirvTranslator();
  }
  return request;
}

size_t Program::indexOf(const Device& device) const {
  auto found = std::ranges::find(devices_, &device);
  require(found != devices_.end(), CL_INVALID_DEVICE);
  return found - devices_.begin();
}

Build Program::buildFor(const Device& device) const {
  std::lock_guard lock(mutex_);
  const Build& own = builds_[indexOf(device)];
  auto isBlank = [](const Build& build) { return build.status == CL_BUILD_NONE && !build.binary; };
  if (!isBlank(own)) return own;
  for (const Device* whole = device.parent(); whole; whole = whole->parent())
    if (auto found = std::ranges::find(builds_, whole, &Build::device);
        found != builds_.end() && !isBlank(*found))
      return *found;
  return own;
}

void Program::buildDesigns() {
  if (std::lock_guard lock(mutex_); kernelCount_ != 0) return;
  std::lock_guard lock(designMutex_);
  for (Device* device : devices_) {
    if (!device->capabilities().loadsUnbuiltBinaries) continue;
    Build loaded = buildFor(*device);
    if (loaded.status != CL_BUILD_NONE || !loaded.binary ||
        loaded.binary->image.kind != image::ImageKind::Executable)
      continue;
    rebuild(std::array{device}, {}, [](Build& build) { return adopt(build, build.binary); });
  }
}

std::shared_ptr<const Binary> Program::executableBinary() {
  awaitBuild();
  if (!hasCode()) buildDesigns();
  std::lock_guard lock(mutex_);
  for (const Build& build : builds_)
    if (build.executable) return build.binary;
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE);
}

std::vector<Build> Program::claim(std::span<Device* const> devices, const std::string& options) {
  awaitBuild();
  std::vector<Build> results(devices.size());
  std::lock_guard lock(mutex_);
  require(kernelCount_ == 0, CL_INVALID_OPERATION);
  for (size_t i = 0; i < devices.size(); ++i) {
    const Build& previous = builds_[indexOf(*devices[i])];
    require(previous.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    results[i].device = devices[i];
    results[i].options = options;
    if (!hasCode()) results[i].binary = previous.binary;
  }
  for (Device* device : devices) {
    builds_[indexOf(*device)].status = CL_BUILD_IN_PROGRESS;
    builds_[indexOf(*device)].executable = {};
  }
  return results;
}

BuildResult Program::complete(std::vector<Build> results, const Action& action) {
  BuildResult overall = BuildResult::Success;
  for (Build& build : results) {
    BuildResult result = BuildResult::Failure;
    try {
      result = action(build);
    } catch (const std::exception& error) {
      build.log += std::string("error: ") + error.what() + '\n';
    }
    build.status = result == BuildResult::Success ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (overall == BuildResult::Success) overall = result;
    std::lock_guard lock(mutex_);
    std::swap(builds_[indexOf(*build.device)], build);
  }
  return overall;
}

BuildResult Program::build(std::span<Device* const> devices, const std::string& options) {
  require(!isLinked_, CL_INVALID_OPERATION);
  return rebuild(devices, options, [&](Build& build) {
    if (hasCode()) return runCompiler(build, codeRequest(image::Action::Build, options));
    if (!acceptsOptions(build)) return BuildResult::InvalidOptions;
    if (build.binary->image.kind == image::ImageKind::Executable) return adopt(build, build.binary);
    return runCompiler(build, linkRequest({build.binary->bytes}, {}));
  });
}

bool Program::startBuild(std::span<Device* const> devices, const std::string& options,
                         std::function<void()> done) {
  auto accepts = [&](Device* device) {
    Build trial;
    trial.device = device;
    trial.options = options;
    return acceptsOptions(trial);
  };
  if (!hasCode() || !compilerIsAvailable() || !std::ranges::all_of(devices, accepts)) return false;
  image::Request request = codeRequest(image::Action::Build, options);
  request.workingDirectory = workingDirectory();
  using Work = std::function<void()>;
  auto work = std::make_unique<Work>([self = Ref(this), request = std::move(request), done = std::move(done),
                                      results = claim(devices, options)]() mutable {
    self->complete(std::move(results), [&](Build& build) { return runCompiler(build, request); });
    self->buildingIn_ = 0;
    futexWake(self->buildingIn_);
    done();
  });
  buildingIn_ = processId();
  auto run = [](void* own) -> void* {
    (*std::unique_ptr<Work>(static_cast<Work*>(own)))();
    return nullptr;
  };
  if (Work* own = work.release(); !startDetached("weft-build", run, own)) run(own);
  return true;
}

void Program::awaitBuild() const {
  for (int32_t process = buildingIn_; process != 0 && process == processId(); process = buildingIn_)
    futexWait(buildingIn_, process);
}

BuildResult Program::compile(std::span<Device* const> devices, const std::string& options,
                             const std::vector<image::Header>& headers) {
  require(hasCode(), CL_INVALID_OPERATION);
  return rebuild(devices, options, [&](Build& build) {
    return runCompiler(build, codeRequest(image::Action::Compile, options, headers));
  });
}

BuildResult Program::link(Device& device, const std::string& options, std::vector<std::string> images) {
  return rebuild(std::array{&device}, options,
                 [&](Build& build) { return runCompiler(build, linkRequest(std::move(images), options)); });
}

void Program::attachKernel() {
  std::lock_guard lock(mutex_);
  ++kernelCount_;
}

void Program::detachKernel() {
  std::lock_guard lock(mutex_);
  --kernelCount_;
}

} // namespace weft
