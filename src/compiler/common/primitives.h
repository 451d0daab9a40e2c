// The functions that compiled code calls and no module defines. `builtins/primitives.h` declares those that
// the built-in library uses, and says what they do. Stored images hold some of these names.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler::primitive {

using Name = llvm::StringLiteral;

/// Every primitive's name starts so.
constexpr Name prefix = "__weft_";

// Work-item queries.
constexpr Name localId = "__weft_local_id";
constexpr Name globalId = "__weft_global_id";
constexpr Name groupId = "__weft_group_id";
constexpr Name globalOffset = "__weft_global_offset";
constexpr Name globalSize = "__weft_global_size";
constexpr Name localSize = "__weft_local_size";
constexpr Name enqueuedLocalSize = "__weft_enqueued_local_size";
constexpr Name groupCount = "__weft_group_count";
constexpr Name workDim = "__weft_work_dim";
constexpr Name host = "__weft_host";

// Groups and sub-groups.
constexpr Name barrier = "__weft_barrier";
constexpr Name groupAccumulator = "__weft_group_accumulator";
constexpr Name subGroupPrefix = "__weft_sub_group_";
constexpr Name subGroupMaxSize = "__weft_sub_group_max_size";
constexpr Name subGroupId = "__weft_sub_group_id";
constexpr Name subGroupLocalId = "__weft_sub_group_local_id";
constexpr Name lanesPrefix = "__weft_lanes_";
constexpr Name lanesBallot = "__weft_lanes_ballot";
constexpr Name lanesBarrier = "__weft_lanes_barrier";

// Maths. Those with the first prefix, and the dot products, are elementwise and have vector forms.
constexpr Name mathPrefix = "__weft_math_";
constexpr Name reciprocalRootPrefix = "__weft_math_rsqrt";
constexpr Name approximationPrefix = "__weft_approximate_";
constexpr Name dotPrefix = "__weft_dot_";
constexpr Name hasFma = "__weft_has_fma";

/// `void (bool)`, which only a jammed body has until it is vectorised.
constexpr Name giveUp = "__weft_give_up";

/// `void (counter, ...)`, which counted code has until it is vectorised. The second operand is a condition
/// that makes a hit if it holds in any lane, or an address whose guessed shape does so by failing.
constexpr Name count = "__weft_count";

// Types and memory.
constexpr Name reinterpret = "__weft_reinterpret";
constexpr Name hasTextures = "__weft_has_textures";
constexpr Name filterTexture = "__weft_filter_texture";
constexpr Name isLocal = "__weft_is_local";
constexpr Name isPrivate = "__weft_is_private";
constexpr Name gpuLocalMemory = "__weft_local_memory";

/// Clang's own functions for enqueueing a block, or asking about one.
inline bool takesBlock(llvm::StringRef name) {
  return name.starts_with("__enqueue_kernel_") || name.starts_with("__get_kernel_");
}

// Functions of the runtime, which `importTable` lists without the prefix.
constexpr Name importPrefix = "__weft_import_";
constexpr Name printf = "__weft_import_printf";
constexpr Name enqueuePrefix = "__weft_import_enqueue_";
constexpr Name pipePrefix = "__weft_import_pipe_";
constexpr Name pipeTransferPrefix = "__weft_import_pipe_transfer";
constexpr Name channelImportPrefix = "__weft_import_channel_";
constexpr Name computeIdImport = "__weft_import_compute_id";
constexpr Name setSite = "__weft_import_set_site";
constexpr Name spin = "__weft_import_spin";

// Checking mode. The last two never reach the back end.
constexpr Name checkBounds = "__weft_import_check_bounds";
constexpr Name checkStamps = "__weft_import_check_stamps";
constexpr Name checkAbsent = "__weft_import_check_absent";
constexpr Name checkLookUp = "__weft_import_check_look_up";
constexpr Name probe = "__weft_probe";
constexpr Name hiddenZero = "__weft_hidden_zero";

// The FPGA dialect, as the front end spells it.
/// Each takes `(constant void* channel, private void* packet)`, and has the source line of the user's call.
/// The first two return nothing. The others return an `int`: 1 if a packet moved, and otherwise 0.
constexpr Name channelPrefix = "__weft_channel_";
constexpr Name channelRead = "__weft_channel_read";
constexpr Name channelWrite = "__weft_channel_write";
constexpr Name channelTryRead = "__weft_channel_try_read";
constexpr Name channelTryWrite = "__weft_channel_try_write";

/// `size_t (uint dimension)`, declared `const`: `get_compute_id`.
constexpr Name computeId = "__weft_compute_id";

/// `void (pointer, constant char* kind)`, just before the access of a load or store built-in such as
/// `__prefetching_load`. `kind` is that name without its underscores.
constexpr Name unitRequest = "__weft_unit_request";
/// `void (private void* variable)`: `__fpga_reg`, for the value in the variable.
constexpr Name fpgaRegister = "__weft_register";
/// These two only shape hardware, so every pipeline drops them first.
constexpr Name hardwareHints[] = {unitRequest, fpgaRegister};

// On the way to hardware. Each name goes on with a type.
/// `T (T)`: a register.
constexpr Name heldPrefix = "__weft_held.";
/// `iN (channel)`, `void (channel, iN)`, and the same with one more bit in the result for success.
constexpr Name takePrefix = "__weft_take.";
constexpr Name givePrefix = "__weft_give.";
constexpr Name tryTakePrefix = "__weft_try_take.";
constexpr Name tryGivePrefix = "__weft_try_give.";
/// `iN (i32 offset)`: bytes of the kernel's control registers, which `abi/hardware.h` lays out.
constexpr Name controlPrefix = "__weft_control.";

} // namespace weft::compiler::primitive
