// A captured launch. The file is the magic and a 32-bit version, blocks of memory, a `Capture` in the
// encoding of wire.h, and then that record's 64-bit length and its hash. A finished launch adds the memory
// that it changed and a second record, so the file of a kernel that crashes is still whole. The last record
// counts.
#pragma once

#include "abi/cpu.h"
#include "base/hash.h"
#include "base/os/files.h"
#include "image/protocol.h"

namespace weft::image {

constexpr uint32_t captureVersion = 1;

/// Bytes of the file.
struct FileBlock {
  uint64_t offset = 0;
  uint64_t size = 0;
  Hash hash;
};

/// A whole buffer, or a block of shared memory.
struct CapturedMemory {
  FileBlock before;
  /// The same as `before` unless the launch has changed it.
  FileBlock after;
};

struct CapturedArgument {
  KernelArgument declared;
  /// The bytes of a value, or a sampler's `abi::SamplerBits`.
  std::string value;
  /// One more than an index of `Capture::memories`; zero for none, or for a null pointer.
  uint32_t memory = 0;
  /// The part of that memory. For a `local` pointer, only the size counts.
  uint64_t offset = 0;
  uint64_t size = 0;
  // For an image object, in the API's numbers. Unused axes have size 1, and layers are the last axis.
  uint32_t imageType = 0;
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  abi::Extent imageSize{};
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
};

enum class ProgramForm : uint8_t { Source, Spirv, Image };

struct Capture {
  std::string kernel;
  ProgramForm form = ProgramForm::Source;
  std::string program;
  std::string options;
  /// The files that the build read, by absolute path, and the folder that it ran in.
  std::vector<Header> headers;
  std::string workingDirectory;
  uint32_t dimensions = 1;
  abi::Extent offset{};
  abi::Extent globalSize{};
  /// Zeros if the application left it open.
  abi::Extent localSize{};
  std::vector<CapturedArgument> arguments;
  std::vector<CapturedMemory> memories;
  bool hasResults = false;
};

/// What fails leaves the cause in `errno`.
class CaptureWriter {
public:
  bool open(const std::string& path);
  /// Leaves a `block` alone that holds these bytes already.
  bool add(std::string_view bytes, FileBlock& block);
  /// Makes the file whole.
  bool addRecord(const Capture& capture);
  /// Takes back what has been added since the file was last whole. Returns false if it never was.
  bool rollBack();

private:
  bool append(std::string_view bytes);

  Descriptor file_;
  uint64_t size_ = 0;
  uint64_t wholeSize_ = 0;
};

/// Checks the record and every block of `file`. On failure `error` gets the reason.
std::optional<Capture> readCapture(std::string_view file, std::string& error);

inline std::string_view bytesOf(const FileBlock& block, std::string_view file) {
  return file.substr(block.offset, block.size);
}

} // namespace weft::image
