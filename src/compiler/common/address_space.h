#pragma once

namespace weft::compiler {

/// Address spaces, numbered as in SPIR.
enum AddressSpace : unsigned { PrivateSpace, GlobalSpace, ConstantSpace, LocalSpace, GenericSpace };

} // namespace weft::compiler
