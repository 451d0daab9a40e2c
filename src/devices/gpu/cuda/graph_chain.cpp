#include "devices/gpu/cuda/graph_chain.h"

namespace weft::cuda {
namespace {

using namespace gpu;

class Graph {
public:
  Graph(const Driver& driver, const GraphFunctions& functions) : driver_(driver), functions_(functions) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { reset(); }

  bool launch(std::span<const KernelCall, Chain::length> calls, StreamHandle stream) {
    bool isReady = ready_ || functions_.create(&graph_, 0) == success;
    for (size_t i = 0; i < calls.size() && isReady; ++i) isReady = place(i, calls[i]) == success;
    if (isReady && (ready_ || driver_.prepareGraph(&ready_, graph_, 0) == success) &&
        driver_.launchGraph(ready_, stream) == success)
      return true;
    reset();
    return false;
  }

private:
  /// A change does not affect the graph's launches so far.
  Result place(size_t index, const KernelCall& call) {
    void* parameter = call.arguments.data();
    KernelNode node{call.function, {}, {}, call.localBytes, &parameter, nullptr};
    std::ranges::copy(call.blocks, node.blocks.begin());
    std::ranges::copy(call.threads, node.threads.begin());
    if (ready_) return functions_.setKernel(ready_, nodes_[index], &node);
    return functions_.addKernel(&nodes_[index], graph_, index ? &nodes_[index - 1] : nullptr, index != 0,
                                &node);
  }

  void reset() {
    if (ready_) driver_.destroyReadyGraph(std::exchange(ready_, nullptr));
    if (graph_) driver_.destroyGraph(std::exchange(graph_, nullptr));
  }

  const Driver& driver_;
  const GraphFunctions& functions_;
  GraphHandle graph_ = nullptr;
  ReadyGraphHandle ready_ = nullptr;
  std::array<NodeHandle, Chain::length> nodes_{};
};

/// Changing a graph that is still running takes four times as long, so several take turns.
class GraphChain final : public Chain {
public:
  GraphChain(const Driver& driver, const GraphFunctions& functions)
      : graphs_{{{driver, functions}, {driver, functions}, {driver, functions}, {driver, functions}}} {}

  bool launch(std::span<const KernelCall, length> calls, StreamHandle stream) override {
    return graphs_[turns_++ % graphs_.size()].launch(calls, stream);
  }

private:
  std::array<Graph, 4> graphs_;
  size_t turns_ = 0;
};

} // namespace

std::unique_ptr<Chain> makeGraphChain(const Driver& driver, const GraphFunctions& functions) {
  return std::make_unique<GraphChain>(driver, functions);
}

} // namespace weft::cuda
