#include "runtime/trace/capture.h"

#include "base/os/fork_safe_mutex.h"
#include "base/os/private_files.h"
#include "base/os/process.h"
#include "base/text.h"
#include "image/capture.h"
#include "image/serialise.h"
#include "runtime/memory/image_object.h"
#include "runtime/objects/error.h"
#include "runtime/objects/kernel.h"

#include <cstring>
#include <filesystem>
#include <map>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr size_t longestName = 100;

bool isNamedIn(std::string_view list, std::string_view name) {
  while (!list.empty())
    if (takeUntil(list, ',') == name) return true;
  return false;
}

/// Whether `number` is in a list such as "1,5-7,100-". Empty if that is no such list.
std::optional<bool> isAmong(std::string_view list, uint64_t number) {
  if (list == "all") return true;
  if (list.find_first_not_of("0123456789,-") != std::string_view::npos) return std::nullopt;
  bool isFound = false;
  while (!list.empty()) {
    std::string_view item = takeUntil(list, ',');
    bool isRange = item.find('-') != std::string_view::npos;
    uint64_t first = leadingNumber(takeUntil(item, '-'));
    uint64_t last = !isRange ? first : item.empty() ? UINT64_MAX : leadingNumber(item);
    if (first == 0 || last < first) return std::nullopt;
    isFound |= first <= number && number <= last;
  }
  return isFound;
}

/// The process's choice of launches.
struct Selection {
  Selection() {
    if (!launches.empty() && !isAmong(launches, 1))
      std::fprintf(
          stderr,
          "weft: WEFT_CAPTURE_LAUNCHES needs 'all' or numbers from 1, as in '1,5-7'; saving the first\n");
    if (launches.empty() || !isAmong(launches, 1)) launches = "1";
  }

  /// Empty if the launch is not wanted.
  std::string pathForLaunchOf(const Kernel& kernel, const Binary& binary) {
    const std::string& name = kernel.info().name;
    if (!kernels.empty() && !isNamedIn(kernels, name)) return {};
    // SPIR-V and `asm` labels allow any name.
    std::string stem = name.substr(0, longestName);
    std::ranges::replace_if(
        stem, [](unsigned char letter) { return letter > 127 || !std::isalnum(letter); }, '_');
    stem += '-' + hashOfParts({name, std::string_view(binary.bytes).substr(0, image::envelopeBytes)})
                      .hex()
                      .substr(0, 8);
    std::lock_guard lock(forkSafeMutex<Selection>());
    uint64_t number = ++counts[stem];
    if (!*isAmong(launches, number)) return {};
    return folder / (stem + '-' + std::to_string(processId()) + '-' + std::to_string(number) + ".weftcap");
  }

  const fs::path folder = fs::path(workingDirectory()) / environmentVariable("WEFT_CAPTURE");
  const std::string kernels = environmentVariable("WEFT_CAPTURE_KERNELS");
  std::string launches = environmentVariable("WEFT_CAPTURE_LAUNCHES");
  std::map<std::string, uint64_t> counts;
};

class Recorder {
public:
  /// Throws an `Error` with the cause if an argument cannot be saved.
  Recorder(std::string path, const Kernel& kernel, const Build& build, const NdRange& range,
           bool hasLocalSize)
      : path_(std::move(path)), kernel_(kernel.freeze()) {
    if (std::ranges::any_of(build.binary->image.kernels, &image::KernelInfo::isBlock))
      throw Error(CL_INVALID_OPERATION, "its program enqueues kernels from the device");
    capture_.kernel = kernel.info().name;
    describeProgram(kernel.program(), build);
    capture_.dimensions = range.dimensions;
    capture_.offset = range.offset;
    capture_.globalSize = range.globalSize;
    if (hasLocalSize) capture_.localSize = range.localSize;
    for (size_t index = 0; index < kernel.arguments().size(); ++index)
      capture_.arguments.push_back(describe(kernel.info().arguments[index], kernel.arguments()[index]));
    capture_.memories.resize(memories_.size());
  }

  void saveInputs() {
    makeFolders(fs::path(path_).parent_path());
    isWhole_ = writer_.open(path_) && save();
    if (!isWhole_) giveUp();
  }

  void saveResults() {
    capture_.hasResults = true;
    if (isWhole_ && !save()) giveUp();
  }

private:
  void describeProgram(const Program& program, const Build& build) {
    using enum image::ProgramForm;
    capture_.form = program.source() ? Source : program.il().empty() ? Image : Spirv;
    capture_.program = program.source()       ? *program.source()
                       : program.il().empty() ? build.binary->bytes
                                              : program.specialisedIl();
    capture_.options = build.options;
    capture_.workingDirectory = build.workingDirectory;
    for (const image::FileRead& header : build.filesRead) {
      std::string path = fs::path(build.workingDirectory) / header.path;
      std::optional<std::string> text = readFile(path);
      if (!text || hashOf(*text) != header.content)
        throw Error(CL_INVALID_OPERATION, "'" + path + "' has changed since the build");
      capture_.headers.push_back({path, std::move(*text)});
    }
  }

  image::CapturedArgument describe(const image::KernelArgument& declared, const Kernel::Argument& given) {
    using enum image::ArgumentKind;
    image::CapturedArgument argument;
    argument.declared = declared;
    argument.size = given.localBytes;
    if (declared.kind == Pipe) throw Error(CL_INVALID_OPERATION, "'" + declared.name + "' is a pipe");
    if (declared.kind == Queue) throw Error(CL_INVALID_OPERATION, "'" + declared.name + "' is a queue");
    if (declared.kind == Value || declared.kind == Sampler)
      argument.value.assign(reinterpret_cast<const char*>(kernel_->values().data()) + declared.offset,
                            declared.size);
    if (const Buffer* buffer = given.buffer) {
      refer(argument, buffer->root().data(), buffer->root().size(), buffer->offsetInRoot(), buffer->size());
    } else if (given.address) {
      auto block = kernel_->context().sharedMemory().blockAt(given.address);
      if (!block || !block->isWithinReachOf(nullptr))
        throw Error(CL_INVALID_OPERATION,
                    "'" + declared.name + "' points to memory of an unknown size, or of a GPU");
      uint64_t offset = reinterpret_cast<uintptr_t>(given.address) - block->start;
      refer(argument, static_cast<const std::byte*>(given.address) - offset, block->size, offset,
            block->size - offset);
    }
    if (declared.kind != Image) return argument;
    const auto& object = static_cast<const ImageObject&>(*given.buffer);
    argument.imageType = object.type();
    argument.channelOrder = object.format().order;
    argument.channelType = object.format().dataType;
    argument.imageSize = object.shape().size;
    argument.rowPitch = object.shape().rowPitch;
    argument.slicePitch = object.shape().slicePitch;
    return argument;
  }

  void refer(image::CapturedArgument& argument, const std::byte* start, size_t wholeSize, size_t offset,
             size_t size) {
    std::string_view whole(reinterpret_cast<const char*>(start), wholeSize);
    auto known = std::ranges::find_if(memories_, [&](std::string_view other) {
      return other.data() == whole.data() && other.size() == wholeSize;
    });
    if (known == memories_.end()) known = memories_.insert(known, whole);
    argument.memory = known - memories_.begin() + 1;
    argument.offset = offset;
    argument.size = size;
  }

  bool save() {
    for (size_t index = 0; index < memories_.size(); ++index) {
      image::CapturedMemory& memory = capture_.memories[index];
      if (!writer_.add(memories_[index], memory.after)) return false;
      if (!capture_.hasResults) memory.before = memory.after;
    }
    return writer_.addRecord(capture_);
  }

  void giveUp() {
    std::fprintf(stderr, "weft: cannot write the capture '%s' (WEFT_CAPTURE): %s\n", path_.c_str(),
                 std::strerror(errno));
    std::error_code ignored;
    if (!writer_.rollBack()) fs::remove(path_, ignored);
  }

  std::string path_;
  /// Keeps the buffers alive.
  Ref<Kernel> kernel_;
  image::Capture capture_;
  std::vector<std::string_view> memories_;
  image::CaptureWriter writer_;
  bool isWhole_ = false;
};

} // namespace

bool isCapturing() {
  static const bool isOn = !environmentVariable("WEFT_CAPTURE").empty();
  return isOn;
}

std::optional<CaptureCalls> captureLaunch(const Kernel& kernel, const Device& device, const NdRange& range,
                                          bool hasLocalSize) {
  static auto* selection = new Selection;
  const Device* owner = &device;
  while (std::ranges::count(kernel.program().devices(), owner) == 0) owner = owner->parent();
  Build build = kernel.program().buildFor(*owner);
  std::string path = selection->pathForLaunchOf(kernel, *build.binary);
  if (path.empty()) return std::nullopt;
  try {
    auto recorder = std::make_shared<Recorder>(path, kernel, build, range, hasLocalSize);
    return CaptureCalls{[recorder] { recorder->saveInputs(); }, [recorder] { recorder->saveResults(); }};
  } catch (const Error& error) {
    std::fprintf(stderr, "weft: cannot capture kernel '%s' (WEFT_CAPTURE): %s\n", kernel.info().name.c_str(),
                 error.what());
    return std::nullopt;
  }
}

} // namespace weft
