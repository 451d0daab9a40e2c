// The disk as Clang sees it during one build.
#pragma once

#include "image/protocol.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace weft::compiler {

/// Notes in a response each file that is found and each path that is not, so that a cache can tell later
/// whether the build would still see the same. A file is read once, so its hash is of the text compiled.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  /// Clears `record.cacheable` if the build meets something that cannot be recorded. The files count towards
  /// the limit on source, on top of `sourceBytes`.
  RecordingFileSystem(llvm::StringRef workingDirectory, uint64_t sourceBytes, image::Response& record);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

private:
  llvm::ErrorOr<llvm::MemoryBufferRef> read(const std::string& path, const llvm::vfs::Status& found);

  uint64_t sourceBytes;
  image::Response& record;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> contents;
  llvm::StringSet<> missing;
};

} // namespace weft::compiler
