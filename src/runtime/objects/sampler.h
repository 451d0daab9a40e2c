#pragma once

#include "abi/image_descriptor.h"
#include "runtime/objects/context.h"

namespace weft {

class Sampler final : public _cl_sampler, public Counted {
public:
  struct Modes {
    cl_bool isNormalised = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
  };

  Sampler(Context& context, const Modes& modes, std::vector<cl_sampler_properties> properties)
      : context_(&context), modes_(modes), properties_(std::move(properties)) {}

  Context& context() const { return *context_; }
  const Modes& modes() const { return modes_; }
  /// As the application gave them, with the final zero.
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }

  /// What a kernel gets: `abi::SamplerBits`.
  uint64_t bits() const {
    // The API and the language list the addressing modes in the same order.
    return (modes_.isNormalised ? abi::SamplerNormalised : 0) |
           (modes_.addressing - CL_ADDRESS_NONE) * abi::SamplerClampToEdge |
           (modes_.filter == CL_FILTER_LINEAR ? abi::SamplerLinear : abi::SamplerNearest);
  }

private:
  Ref<Context> context_;
  Modes modes_;
  std::vector<cl_sampler_properties> properties_;
};

} // namespace weft
