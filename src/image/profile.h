// What a profiled process leaves in the folder of WEFT_PROFILE. Only the same release reads it.
//
// Each file is a *sheet*: the count of its 64-bit figures, those, and a record in the encoding of wire.h. The
// process maps the figures and adds to them in place, so a crash, `_exit` or a fork loses nothing.
#pragma once

#include "abi/cpu.h"
#include "base/os/pages.h"
#include "image/protocol.h"

#include <atomic>

namespace weft::image::profile {

constexpr const char* folderVariable = "WEFT_PROFILE";
/// "times", "lines" or "all", for `Depth`.
constexpr const char* depthVariable = "WEFT_PROFILE_DEPTH";

/// The figures of one sheet. Those of an empty one are dropped.
class Sheet {
public:
  Sheet() = default;
  /// Empty if the file cannot be made.
  Sheet(const std::string& folder, std::string_view kind, std::string_view record, size_t figures);

  explicit operator bool() const { return pages_.data() != nullptr; }
  /// Requires that it is not empty.
  std::atomic<uint64_t>& operator[](size_t index) const {
    return reinterpret_cast<std::atomic<uint64_t>*>(pages_.data())[1 + index];
  }
  void add(size_t index, uint64_t amount) const {
    if (*this && amount != 0) (*this)[index].fetch_add(amount, std::memory_order_relaxed);
  }

private:
  Pages pages_;
};

struct Process {
  static constexpr std::string_view kind = "process";

  /// The paths of libweft.so and of weftc.
  std::string runtime;
  std::string compiler;
};

struct Program {
  static constexpr std::string_view kind = "program";

  /// As `identityOf` gives it.
  std::string id;
  std::string binary;
  /// Empty unless the process has built it from OpenCL C.
  std::string source;
  std::vector<Header> headers;
  std::string workingDirectory;
};
std::string identityOf(std::string_view binary);

struct Build {
  static constexpr std::string_view kind = "build";

  Action action = Action::Build;
  std::string options;
  Hash source;
  uint64_t sourceBytes = 0;
  /// Empty if it has failed.
  std::string program;
  /// For a variant.
  std::string kernel;
  Variant variant;
  bool wasCached = false;
  bool wasInBackground = false;
  uint64_t nanoseconds = 0;
  /// Those that got code, and its size for each.
  std::vector<std::string> kernels{};
  std::vector<uint32_t> instructions{};
};

/// Commands of one kind. Launches have one for each kernel, variant and local size.
struct Commands {
  static constexpr std::string_view kind = "commands";
  enum class Type : uint8_t { Launch, Copy, Other };
  enum Figure : uint8_t {
    Count,
    Nanoseconds,
    /// Work-items or bytes.
    Size,
    Groups,
    /// The sum of the times of the threads that took part.
    Busy,
    /// From the end of each launch to the start of the queue's next command, where that is short.
    Gaps,
    /// The sum, over the launches, of the sizes of their buffers.
    Footprint,
    /// The launches in which a buffer that is written overlaps another argument.
    Overlapping,
    Faults,
    /// Of the copies that changed no byte.
    IdleCount,
    IdleNanoseconds,
    Figures,
  };

  Type type = Type::Other;
  std::string name;
  /// The threads of a CPU device; zero for a GPU or another platform.
  uint32_t threads = 0;
  bool isOnGpu = false;
  std::string program{};
  Variant variant{};
  uint32_t vectorWidth = 0;
  uint32_t vectorDimension = 0;
  uint32_t dimensions = 0;
  abi::Extent localSize{};
  /// That of the first launch, which does not set kinds apart.
  abi::Extent globalSize{};
  // On a GPU.
  uint32_t registers = 0;
  uint64_t privateBytes = 0;
  uint64_t localBytes = 0;
  /// The threads that fit on a multiprocessor, out of the most that it takes.
  uint32_t residentThreads = 0;
  uint32_t mostResidentThreads = 0;
  uint32_t multiprocessors = 0;
};

/// Where one variant of a kernel has been seen.
struct Samples {
  static constexpr std::string_view kind = "samples";
  /// After these comes a hash table. A slot has an instruction's address in the library in its high half, and
  /// microseconds in the other.
  enum Figure : uint8_t { Microseconds, Count, FirstSlot };
  static constexpr size_t slots = 1 << 13;
  /// In an address: the time was spent in a function of another library, which returns there.
  static constexpr uint32_t calledBit = 1U << 31;

  std::string program;
  std::string kernel;
  std::string target;
  Variant variant;
  /// The name of a file in the folder that holds the shared object.
  std::string library;
  bool hasRelaxedMaths = false;
};

/// What the counted twin of one variant has counted.
struct Counts {
  static constexpr std::string_view kind = "counts";
  /// After this come the words of an `abi::Count` for each counter.
  enum Figure : uint8_t { Items, FirstCount };

  std::string program;
  std::string kernel;
  Variant variant;
  std::vector<Counter> counters;
};

/// What `weft profile` itself has found.
struct Run {
  static constexpr std::string_view kind = "run";
  struct Bandwidth {
    uint64_t footprint = 0;
    /// Bytes a second that are only read, and that are read and written.
    uint64_t reading = 0;
    uint64_t updating = 0;
  };

  std::vector<std::string> command;
  uint64_t nanoseconds = 0;
  /// Such as "was ended by signal 9"; empty after a success.
  std::string failure;
  // The machine's limits, with all threads; zero if they were not measured.
  std::array<uint64_t, ArithmeticKinds> operationsPerSecond{};
  /// By rising footprint.
  std::vector<Bandwidth> bandwidths;
  /// What one thread loses to a denormal in an operation on a vector, and to a page fault.
  uint64_t denormalPicoseconds = 0;
  uint64_t faultNanoseconds = 0;
};

template <class Record>
std::string bytesOf(const Record& record);

template <class Record>
Sheet write(const std::string& folder, const Record& record, size_t figures = 0) {
  return {folder, Record::kind, bytesOf(record), figures};
}

template <class Record>
struct Filled : Record {
  /// A figure that the sheet lacks is zero.
  uint64_t operator[](size_t index) const { return index < figures.size() ? figures[index] : 0; }

  std::vector<uint64_t> figures;
};

/// Leaves out a sheet that its process did not finish making.
template <class Record>
std::vector<Filled<Record>> read(const std::string& folder);

} // namespace weft::image::profile
