// The commands that a queue and a command buffer both take. Each has the parameters that are its own in the
// specification, in that order.
#pragma once

#include "api/command.h"

namespace weft {

/// Checks the parameters that all functions for recording share.
CommandBuffer& checkedRecording(khr::CommandBufferHandle handle, cl_command_queue queue, cl_uint waitCount,
                                const khr::SyncPoint* waitList);

void launchKernel(const Command& command, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                  const size_t* globalSize, const size_t* localSize);

void copyBuffer(const Command& command, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                size_t size);
void copyBufferRect(const Command& command, cl_mem from, cl_mem to, const size_t* fromOrigin,
                    const size_t* toOrigin, const size_t* sizes, size_t fromRowPitch, size_t fromSlicePitch,
                    size_t toRowPitch, size_t toSlicePitch);
void fillBuffer(const Command& command, cl_mem handle, const void* pattern, size_t patternSize, size_t offset,
                size_t size);

void copyImage(const Command& command, cl_mem from, cl_mem to, const size_t* fromOrigin,
               const size_t* toOrigin, const size_t* region);
void copyImageToBuffer(const Command& command, cl_mem from, cl_mem to, const size_t* origin,
                       const size_t* region, size_t offset);
void copyBufferToImage(const Command& command, cl_mem from, cl_mem to, size_t offset, const size_t* origin,
                       const size_t* region);
void fillImage(const Command& command, cl_mem handle, const void* colour, const size_t* origin,
               const size_t* region);

} // namespace weft
