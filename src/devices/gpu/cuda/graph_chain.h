// A chain of launches as a graph whose nodes are rewritten for each use.
#pragma once

#include "devices/gpu/common/driver.h"

namespace weft::cuda {

using NodeHandle = struct NodeTag*;

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
  gpu::FunctionHandle function;
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  unsigned localBytes;
  void** parameters;
  void** extra;
};

struct GraphFunctions {
  gpu::Result (*create)(gpu::GraphHandle*, unsigned);
  gpu::Result (*addKernel)(NodeHandle*, gpu::GraphHandle, const NodeHandle*, size_t, const KernelNode*);
  gpu::Result (*setKernel)(gpu::ReadyGraphHandle, NodeHandle, const KernelNode*);
};

std::unique_ptr<gpu::Chain> makeGraphChain(const gpu::Driver& driver, const GraphFunctions& functions);

} // namespace weft::cuda
