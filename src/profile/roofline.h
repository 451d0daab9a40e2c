#pragma once

#include "profile/lanes.h"

namespace weft::profile {

/// Empty without counts, or without the machine's limits.
std::optional<Roofline> placeOnRoofline(const Total& launches, const Tally& tally, const records::Run& run);

/// An SVG element with the kernels that have a roofline, if any has.
void drawRoofline(llvm::raw_ostream& out, const Profile& profile);

} // namespace weft::profile
