// What `weft compare` tells the OpenCL layer that it puts under a program.
#pragma once

namespace weft::tool::layer {

/// Beside `libweft.so`.
constexpr const char* file = "weft/timing_layer.so";

/// Gets a sheet of `image::profile::Commands` for each kernel's name, and one for all builds.
constexpr const char* folderVariable = "WEFT_LAYER_FOLDER";
/// The name of the only platform that the program sees.
constexpr const char* platformVariable = "WEFT_LAYER_PLATFORM";
/// If set, the `cl_device_type` that the program gets whatever it asks for.
constexpr const char* deviceVariable = "WEFT_LAYER_DEVICE";

} // namespace weft::tool::layer
