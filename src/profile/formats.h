// The profile, for people and for programs.
#pragma once

#include "profile/profile.h"

#include <llvm/Support/raw_ostream.h>

namespace weft::profile {

/// Only what matters most, unless it `isWhole`.
void writeText(llvm::raw_ostream& out, const Profile& profile, bool isWhole);
void writeJson(llvm::raw_ostream& out, const Profile& profile);
void writeHtml(llvm::raw_ostream& out, const Profile& profile);

} // namespace weft::profile
