#include "compiler/frontend/recording_file_system.h"

#include "base/limits.h"

using namespace llvm;

namespace weft::compiler {
namespace {

class LoadedFile : public vfs::File {
public:
  LoadedFile(vfs::Status status, MemoryBufferRef content) : fileStatus(std::move(status)), content(content) {}

  ErrorOr<vfs::Status> status() override { return fileStatus; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine&, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBuffer(content);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status fileStatus;
  MemoryBufferRef content;
};

enum class Refused : uint8_t { TooLarge = 1, NotAFile };

/// Clang quotes an error code's message when it cannot open a header.
class RefusedCategory : public std::error_category {
public:
  const char* name() const noexcept override { return "weft"; }
  std::string message(int code) const override {
    return static_cast<Refused>(code) == Refused::TooLarge
               ? "with it, the source exceeds " + limits::source.describe()
               : "it is not a regular file";
  }
};

std::error_code errorOf(Refused why) {
  static const RefusedCategory category;
  return {static_cast<int>(why), category};
}

} // namespace

RecordingFileSystem::RecordingFileSystem(StringRef workingDirectory, uint64_t sourceBytes,
                                         image::Response& record)
    : ProxyFileSystem(vfs::createPhysicalFileSystem()), sourceBytes(sourceBytes), record(record) {
  // A caller whose directory has been deleted can still build whatever does not depend on it.
  if (workingDirectory.empty() || getUnderlyingFS().setCurrentWorkingDirectory(workingDirectory))
    if (getUnderlyingFS().setCurrentWorkingDirectory("/")) record.cacheable = false;
}

ErrorOr<MemoryBufferRef> RecordingFileSystem::read(const std::string& path, const vfs::Status& found) {
  std::unique_ptr<MemoryBuffer>& content = contents[path];
  if (!content && found.getType() == sys::fs::file_type::character_file && path == "/dev/null")
    content = MemoryBuffer::getMemBuffer("");
  if (!content) {
    // A device may never end, and a pipe may never start.
    if (!found.isRegularFile()) return errorOf(Refused::NotAFile);
    if (sourceBytes + found.getSize() > limits::source.value()) return errorOf(Refused::TooLarge);
    sourceBytes += found.getSize();
    // A volatile file is copied rather than mapped, so an editor cannot change it under the compiler.
    auto buffer = getUnderlyingFS().getBufferForFile(path, -1, true, /*IsVolatile=*/true);
    if (!buffer) return buffer.getError();
    content = std::move(*buffer);
    record.filesRead.push_back({path, hashOf(content->getBuffer())});
  }
  return content->getMemBufferRef();
}

ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine& path) {
  std::string name = path.str();
  ErrorOr<vfs::Status> found = getUnderlyingFS().status(name);
  if (!found) {
    if (missing.insert(name).second) record.filesMissing.push_back(name);
    return found;
  }
  if (found->isDirectory()) return found;

  // A file counts even if Clang never opens it, because `__has_include` depends on it.
  ErrorOr<MemoryBufferRef> content = read(name, *found);
  if (!content) {
    record.cacheable = false;
    return content.getError();
  }
  return vfs::Status::copyWithNewSize(*found, content->getBufferSize());
}

ErrorOr<std::unique_ptr<vfs::File>> RecordingFileSystem::openFileForRead(const Twine& path) {
  ErrorOr<vfs::Status> found = status(path);
  if (!found) return found.getError();
  if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
  return std::make_unique<LoadedFile>(*found, contents[path.str()]->getMemBufferRef());
}

} // namespace weft::compiler
