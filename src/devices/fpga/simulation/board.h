// A simulated design with all that surrounds it. One thread clocks it while anything moves.
#pragma once

#include "devices/fpga/deadlock.h"
#include "devices/fpga/simulation/control_port.h"
#include "devices/fpga/simulation/dram.h"
#include "devices/fpga/simulation/file_stream.h"
#include "devices/fpga/simulation/waits.h"
#include "runtime/objects/argument_block.h"

#include <list>

namespace weft::fpga {

/// It lives until its event ends.
struct BoardLaunch {
  uint32_t kernel;
  NdRange range;
  ArgumentBlock arguments;
  size_t argumentBytes;
  Event* event = nullptr;
  // The rest are the board's.
  uint64_t startsLeft = 0;
  uint64_t startTime = 0;
  uint64_t cycles = 0;
  /// The design's `done` is about this launch's latest start.
  bool isRunning = false;
};

class Board : public std::enable_shared_from_this<Board> {
public:
  /// Throws an `Error` with the cause.
  explicit Board(image::Model model);

  const image::Model& model() const { return model_; }
  /// Starts the thread, and with it the autorun kernels. It keeps the board alive until `stop`.
  void start();
  void stop();
  /// Launches of one kernel take turns; all others overlap.
  void launch(BoardLaunch& launch);

private:
  void run();
  void reset();
  void cycle();
  /// Returns whether anything has happened, or still may without the host.
  bool runSpan();
  void admit();
  void begin(BoardLaunch& launch);
  void trigger(BoardLaunch& launch);
  void collect(BoardLaunch& launch);
  void end(BoardLaunch& launch, const std::string& failure, bool hasFailed);
  void failAll(const std::string& failure);
  void lookForDeadlock();
  void flush();

  image::Model model_;
  Conditions conditions_;
  Chip chip_;
  AddressSpace space_;
  Dram dram_;
  ControlPort control_;
  std::list<FileStream> streams_;
  Waits waits_;
  Pin reset_, done_, moves_;
  DeadlockWatch deadlocks_;
  std::string statisticsPath_;
  /// By kernel; null where none is launched.
  std::vector<BoardLaunch*> active_;
  std::vector<BoardLaunch*> launched_, finished_;
  uint64_t cycles_ = 0;
  uint64_t lastMove_ = 0;
  uint64_t flushedAt_ = 0;

  Mutex mutex_;
  std::vector<BoardLaunch*> queued_;
  /// Changes with each launch, and at the stop.
  std::atomic<int32_t> news_ = 0;
  std::atomic<bool> hasAdmissions_ = false;
  std::atomic<bool> isStopped_ = false;
};

} // namespace weft::fpga
