#pragma once

#include "host/code/native_library.h"
#include "runtime/objects/device.h"

namespace weft::host {

class LoadedProgram : public DeviceProgram {
public:
  /// The general code.
  virtual const NativeLibrary& library() const = 0;
};

/// Loads `code`, the general code of `image`, whose serialised form is `binary`. Throws an `Error` with the
/// cause.
Ref<LoadedProgram> loadProgram(const image::Image& image, const std::string& binary,
                               const image::NativeCode& code, ImportResolver resolve = resolveImport);

} // namespace weft::host
