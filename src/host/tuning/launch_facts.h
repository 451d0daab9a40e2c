// What can be known about a launch, in the terms of `image::Variant`.
#pragma once

#include "runtime/objects/kernel.h"

namespace weft::host {

/// A launch with the present arguments of a kernel whose general code is `general`. All must outlive this.
class LaunchFacts {
public:
  LaunchFacts(const Kernel& kernel, const NdRange& range, const image::KernelCode& general)
      : kernel_(kernel), range_(range), general_(general) {}

  /// All that could make the kernel faster.
  image::Variant all() const;
  /// Whether the code of `variant` may run the launch.
  bool satisfy(const image::Variant& variant) const;
  /// Whether they agree with `facts` on what sets kinds of launch apart, so that neither is dropped: the
  /// local size, the image objects' formats, the width of ids, and streaming.
  bool areOfKind(const image::Variant& facts) const;
  /// Takes out of `facts` those that do not hold here.
  void weaken(image::Variant& facts) const;
  /// As `image::Variant::distinctBuffers` with those `sameBuffers`.
  bool areDistinct(const std::vector<image::FixedArgument>& same = {}) const;
  /// As `image::Variant::imageFormats`.
  std::vector<image::FixedArgument> imageFormats() const;
  /// How many lanes of the general code there are, about, for each that the launch fills.
  uint64_t lanesPerItem() const;

private:
  std::array<uint32_t, 3> usefulLocalSize() const;
  bool outgrowsCache() const;
  bool holds(const image::FixedArgument& integer) const;
  bool hasFormats(const image::Variant& variant) const;
  /// Zero unless the argument is an image object.
  uint64_t formatAt(uint32_t index) const;
  bool isSame(const image::FixedArgument& buffer) const;
  std::optional<uint64_t> integerAt(uint32_t index) const;

  const Kernel& kernel_;
  const NdRange& range_;
  const image::KernelCode& general_;
};

/// Those that are in both, which must be of one kind.
image::Variant commonFacts(image::Variant facts, const image::Variant& other);

} // namespace weft::host
