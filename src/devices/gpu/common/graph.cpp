#include "devices/gpu/common/graph.h"

#include "devices/gpu/common/stream.h"
#include "runtime/trace/trace.h"

#include <bit>
#include <mutex>

namespace weft::gpu {
namespace {

/// The driver's calls of some jobs, which it keeps alive.
class Capture {
public:
  Capture(Gpu& gpu, Replay jobs) : gpu_(gpu), jobs_(std::move(jobs)) {
    const Driver& driver = gpu.driver();
    Gpu::Current current(gpu);
    StreamHandle stream = nullptr;
    GraphHandle graph = nullptr;
    if (driver.createStream(&stream, nonBlockingStream) != success) return;
    if (driver.beginCapture(stream, relaxedCapture) == success) {
      bool isWhole = issueAll(stream);
      if (driver.endCapture(stream, &graph) != success || !isWhole ||
          driver.prepareGraph(&graph_, graph, 0) != success)
        graph_ = nullptr;
    }
    if (graph) driver.destroyGraph(graph);
    driver.destroyStream(stream);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    if (graph_) gpu_.attempt([&] { gpu_.driver().destroyReadyGraph(graph_); });
  }

  bool hasSucceeded() const { return graph_ != nullptr; }
  void launch(StreamHandle stream) {
    std::lock_guard lock(mutex_);
    gpu_.driver().check(gpu_.driver().launchGraph(graph_, stream), "launching a command buffer");
  }

private:
  bool issueAll(StreamHandle stream) noexcept try {
    for (const std::unique_ptr<Job>& job : jobs_) static_cast<StreamJob&>(*job).issue(gpu_.driver(), stream);
    return true;
  } catch (const std::exception&) {
    // The steps then run one by one, and say what is wrong.
    return false;
  }

  Gpu& gpu_;
  Replay jobs_;
  ReadyGraphHandle graph_ = nullptr;
  Mutex mutex_;
};

class GraphLaunch final : public StreamJob {
public:
  GraphLaunch(std::shared_ptr<Capture> capture, size_t commands)
      : capture_(std::move(capture)), commands_(commands) {}

  void issue(const Driver&, StreamHandle stream) override { capture_->launch(stream); }
  std::string subject() const override { return "a command buffer"; }
  void describe(trace::Label& label) const override { label.add("commands", commands_); }

private:
  std::shared_ptr<Capture> capture_;
  size_t commands_;
};

/// A graph fixes each launch's code. So the first replay, and then ever fewer, run step by step, which lets
/// kernels be timed for their variants, and the replay after each of those is captured.
class Graph final : public RecordedCommand {
public:
  Graph(Gpu& gpu, std::span<const Ref<RecordedCommand>> steps)
      : gpu_(gpu), steps_(steps.begin(), steps.end()) {}

  void addTo(Replay& replay) override {
    if (std::shared_ptr<Capture> capture = captureForReplay())
      replay.push_back(std::make_unique<GraphLaunch>(std::move(capture), steps_.size()));
    else
      addSteps(replay);
  }

private:
  void addSteps(Replay& replay) const {
    for (const Ref<RecordedCommand>& step : steps_) step->addTo(replay);
  }

  std::shared_ptr<Capture> captureForReplay() {
    constexpr int bitsBetweenCaptures = 4;
    std::lock_guard lock(mutex_);
    ++replays_;
    if (std::has_single_bit(replays_) && std::countr_zero(replays_) % bitsBetweenCaptures == 0)
      capture_.reset();
    else if (!capture_ && isPossible_)
      captureSteps();
    return capture_;
  }

  void captureSteps() {
    Replay jobs;
    addSteps(jobs);
    isPossible_ = std::ranges::all_of(jobs, [](const std::unique_ptr<Job>& job) {
      const auto* own = dynamic_cast<const StreamJob*>(job.get());
      return own && own->suitsGraphs();
    });
    if (isPossible_) capture_ = std::make_shared<Capture>(gpu_, std::move(jobs));
    isPossible_ = capture_ && capture_->hasSucceeded();
    if (!isPossible_) capture_.reset();
  }

  Gpu& gpu_;
  std::vector<Ref<RecordedCommand>> steps_;
  Mutex mutex_;
  uint64_t replays_ = 0;
  bool isPossible_ = true;
  std::shared_ptr<Capture> capture_;
};

} // namespace

Ref<RecordedCommand> makeGraph(Gpu& gpu, std::span<const Ref<RecordedCommand>> steps) {
  return steps.size() > 1 ? new Graph(gpu, steps) : nullptr;
}

} // namespace weft::gpu
