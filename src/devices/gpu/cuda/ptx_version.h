// Which of NVIDIA's drivers read a text of PTX.
#pragma once

#include <string>
#include <string_view>

namespace weft::cuda {

/// The first CUDA that knows the `.version` of `ptx`, numbered as by `cuDriverGetVersion`. Zero without one.
int cudaVersionFor(std::string_view ptx);
/// Such as "11.8".
std::string cudaVersionName(int version);

} // namespace weft::cuda
