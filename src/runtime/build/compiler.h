// The runtime's way to the compiler: the disk cache first, then a warm worker.
#pragma once

#include "image/protocol.h"

namespace weft {

/// WEFT_COMPILER, or else the `weftc` that was installed with this library. It need not exist.
std::string compilerPath();
bool compilerIsAvailable();
/// Empty if there is none, and then no device takes IL.
const std::string& spirvTranslator();
/// The platform and its devices have OpenCL 3.this.
uint32_t openClMinor();

/// A background build leaves a warm worker for the application. The last kind fails unless the cache has it.
enum class Urgency : uint8_t { Awaited, Background, OnlyIfCached };

/// Fills in the working directory. Whatever befalls the compiler comes back as a failure with a log.
image::Response compile(image::Request request, Urgency urgency = Urgency::Awaited);

/// Ends the workers that are idle.
void unloadCompiler();

} // namespace weft
