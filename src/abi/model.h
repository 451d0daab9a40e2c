// The functions of a model's shared object.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::abi::model {

/// A seed other than zero gives the registers and memories random contents.
using Create = void* (*)(uint32_t seed);
using Destroy = void (*)(void* model);
/// Settles the design after its inputs have changed.
using Evaluate = void (*)(void* model);
/// The bytes of one of the top module's ports, lowest first, and their number. Null if there is no such port.
using FindPort = void* (*)(void* model, const char* name, size_t* bytes);

constexpr const char* create = "weftModelCreate";
constexpr const char* destroy = "weftModelDestroy";
constexpr const char* evaluate = "weftModelEvaluate";
constexpr const char* findPort = "weftModelFindPort";

} // namespace weft::abi::model
