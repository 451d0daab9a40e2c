#pragma once

#include <CL/cl_ext.h>

/// An extension's function, with the type of its declaration, from the `platform` of a fixture.
#define WEFT_EXTENSION(name)                                                                                 \
  reinterpret_cast<decltype(&(name))>(clGetExtensionFunctionAddressForPlatform(platform, #name))
