// Which sanitizer this build has.
#pragma once

namespace weft {

#ifdef __SANITIZE_ADDRESS__
constexpr bool hasAddressSanitizer = true;
#else
constexpr bool hasAddressSanitizer = false;
#endif

#ifdef __SANITIZE_THREAD__
constexpr bool hasThreadSanitizer = true;
#else
constexpr bool hasThreadSanitizer = false;
#endif

} // namespace weft
