// A design's hardware, compiled for simulation, and what the runtime must know to drive it.
#pragma once

#include "base/hash.h"

#include <vector>

namespace weft::image {

/// One copy of a kernel.
struct ModelKernel {
  std::string name;
  /// The address of its control registers; zero if it is autorun.
  uint32_t block = 0;
  /// It has to be started once for each work-item.
  bool runsOneItem = false;
  /// The most that a launch may have.
  uint32_t dimensions = 3;
  uint32_t groupSize = 0;
  /// For each argument.
  std::vector<uint32_t> localBytes{};

  bool operator==(const ModelKernel&) const = default;
};

/// A place where a pipeline may wait. Each has a bit in the port `waits`.
struct ModelSite {
  enum class Kind : uint8_t { Read, Write, Load, Store, Atomic };

  uint32_t kernel = 0;
  Kind kind = Kind::Read;
  /// It only tries, and its bit says that it has failed.
  bool polls = false;
  /// The channel or the buffer.
  std::string name;
  std::string file;
  uint32_t line = 0;

  bool isChannel() const { return kind <= Kind::Write; }
  bool operator==(const ModelSite&) const = default;
};

/// The user of one ID on the memory bus.
struct ModelUnit {
  static constexpr uint32_t anyKernel = UINT32_MAX;

  uint32_t kernel = 0;
  std::string buffer{};
  std::string file{};
  uint32_t line = 0;
  /// How far outside a buffer it may read without a fault in the program.
  uint32_t overreach = 0;

  bool operator==(const ModelUnit&) const = default;
};

/// An io channel.
struct ModelStream {
  std::string channel;
  std::string path;
  /// What the names of its ports start with.
  std::string signal;
  uint32_t packetBytes = 0;
  bool isOutput = false;

  bool operator==(const ModelStream&) const = default;
};

struct Model {
  /// A shared object with the functions of `abi/model.h`.
  std::string library;
  Hash hash;
  uint32_t busBytes = 0;
  uint32_t megahertz = 0;
  std::vector<ModelKernel> kernels;
  std::vector<ModelSite> sites;
  std::vector<ModelUnit> readers;
  std::vector<ModelUnit> writers;
  std::vector<ModelStream> streams;

  bool operator==(const Model&) const = default;
};

} // namespace weft::image
