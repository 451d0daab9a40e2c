#include "devices/gpu/common/driver.h"

#include "runtime/objects/error.h"

namespace weft::gpu {

void Driver::check(Result result, const char* action, cl_int code) const {
  if (result == success) return;
  auto [text, name] = explain(result);
  throw Error(code, std::string(action) + " failed on the GPU: " + (text ? text : "unknown error") + " (" +
                        (name ? name : std::to_string(result)) + ')');
}

} // namespace weft::gpu
