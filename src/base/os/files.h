// Files, by path and by descriptor. What fails leaves the cause in `errno`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace weft {

constexpr int standardInput = 0;
constexpr int standardOutput = 1;
constexpr int standardError = 2;

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.leak()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  /// Gives the descriptor up without closing it.
  int leak() { return std::exchange(number_, -1); }

private:
  int number_;
};

std::optional<std::string> readFile(const std::string& path);
bool writeAll(int file, std::string_view bytes);
inline bool writeAll(const Descriptor& file, std::string_view bytes) { return writeAll(file.get(), bytes); }
/// Whether this process may make a file of `size` bytes. If not, `errno` is set, and trying would end the
/// application with SIGXFSZ.
bool mayGrowFileTo(uint64_t size);

/// The number at the start of a file; zero if there is none.
uint64_t numberIn(const std::string& path);
/// Up to `most` bytes from the start, whatever the file's position.
std::string readStart(int file, size_t most);
bool writeAt(int file, uint64_t offset, std::string_view bytes);
bool resizeFile(int file, uint64_t size);

enum class OpenMode : uint8_t {
  /// Does not wait for a named pipe's writer.
  Read,
  /// Only to name the files in a folder.
  Folder,
  // The rest make the file if need be.
  Replace,
  /// For reading and writing. Waits for no device.
  Update,
  /// A new file is the owner's alone, and a link is refused.
  AppendPrivately,
};
/// No child inherits it.
Descriptor openFile(const std::string& path, OpenMode mode);
/// A file that needs no disk and no cleaning up.
Descriptor memoryFile(const char* name, bool isInherited = false);

struct FileStatus {
  bool isRegular;
  bool isFolder;
  uint64_t size;
  /// In seconds and nanoseconds.
  std::pair<int64_t, int64_t> modified;
};
std::optional<FileStatus> statusOf(const std::string& path, bool followsLink = true);
std::optional<FileStatus> statusOf(int file);
bool exists(const std::string& path);
bool isExecutable(const std::string& path);
/// Absolute and without links. Empty if there is no such file.
std::string canonicalPath(const std::string& path);
/// Whether the path, taken as a pattern with wildcards, finds another file.
bool matchesOtherFiles(const std::string& path);
/// False on a network's file system.
bool isOnThisMachine(const std::string& path);

enum class FileLock : uint8_t { None, Shared, Exclusive };
/// False only if another process is in the way; a file system without locks grants all.
bool lockByte(int file, uint64_t byte, FileLock lock, bool waits = false);

/// While this lives, standard output leads to `file`.
class RedirectedOutput {
public:
  explicit RedirectedOutput(int file);
  RedirectedOutput(const RedirectedOutput&) = delete;
  ~RedirectedOutput();
  explicit operator bool() const { return isActive_; }

private:
  Descriptor original_;
  bool isActive_;
};

} // namespace weft
