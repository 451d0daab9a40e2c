// How the front end spells Intel's FPGA dialect in a portable module. Stored images depend on all of it.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Metadata.h>

#include <optional>

namespace weft::compiler::fpga {

/// A channel, or an array of them, is a defined constant in the constant address space with one byte for each
/// channel, in row-major order, and this metadata. A pointer to such a byte names a channel. It is never
/// `unnamed_addr`, so two are never merged.
constexpr llvm::StringLiteral channelTag = "weft.channel";

struct ChannelDeclaration {
  std::string name;
  /// Empty for a single channel.
  llvm::SmallVector<uint32_t> extents;
  uint32_t packetBytes = 0;
  /// As in the source; zero without the attribute.
  uint32_t depth = 0;
  /// The file of an io channel.
  std::string io;

  /// Those of its channels, in row-major order.
  std::vector<std::string> elementNames() const {
    std::vector<std::string> names{name};
    for (uint32_t extent : extents)
      for (const std::string& outer : std::exchange(names, {}))
        for (uint32_t index = 0; index < extent; ++index)
          names.push_back(outer + '[' + std::to_string(index) + ']');
    return names;
  }
};

inline void markChannel(llvm::GlobalVariable& variable, const ChannelDeclaration& channel) {
  llvm::LLVMContext& context = variable.getContext();
  auto number = [&](uint32_t value) {
    return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value));
  };
  llvm::SmallVector<llvm::Metadata*> fields{llvm::MDString::get(context, channel.name),
                                            llvm::MDString::get(context, channel.io),
                                            number(channel.packetBytes), number(channel.depth)};
  for (uint32_t extent : channel.extents) fields.push_back(number(extent));
  variable.setMetadata(channelTag, llvm::MDNode::get(context, fields));
}

inline std::optional<ChannelDeclaration> channelOf(const llvm::GlobalVariable& variable) {
  const llvm::MDNode* node = variable.getMetadata(channelTag);
  if (!node) return std::nullopt;
  auto text = [&](unsigned index) {
    return llvm::cast<llvm::MDString>(node->getOperand(index))->getString().str();
  };
  auto number = [&](unsigned index) {
    return static_cast<uint32_t>(
        llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getZExtValue());
  };
  ChannelDeclaration channel{text(0), {}, number(2), number(3), text(1)};
  for (unsigned index = 4; index < node->getNumOperands(); ++index) channel.extents.push_back(number(index));
  return channel;
}

/// String attributes of a kernel, of which all but the first have decimal numbers, separated by commas, as
/// values.
constexpr llvm::StringLiteral autorunAttribute = "weft.autorun";
constexpr llvm::StringLiteral computeUnitsAttribute = "weft.compute-units";
constexpr llvm::StringLiteral simdAttribute = "weft.simd-work-items";
constexpr llvm::StringLiteral maxDimensionsAttribute = "weft.max-global-work-dim";
constexpr llvm::StringLiteral maxGroupSizeAttribute = "weft.max-work-group-size";
constexpr llvm::StringLiteral clockAttribute = "weft.megahertz";
/// String attributes of a kernel's parameters: of a pipe, and of a `local` pointer, with a number of bytes.
constexpr llvm::StringLiteral blockingAttribute = "weft.blocking";
constexpr llvm::StringLiteral hostAccessibleAttribute = "weft.host-accessible";
constexpr llvm::StringLiteral localBytesAttribute = "weft.local-bytes";

/// The memory attributes of a `local` or private variable, as metadata of this kind on its global or its
/// `alloca`. Each operand is `!{!"name", numbers...}`.
constexpr llvm::StringLiteral memoryTag = "weft.memory";

/// The attribute's first number, or zero if it has none. `attributes` may be null.
inline std::optional<uint64_t> memoryAttribute(const llvm::MDNode* attributes, llvm::StringRef name) {
  if (!attributes) return std::nullopt;
  for (const llvm::MDOperand& operand : attributes->operands())
    if (const auto* fields = llvm::cast<llvm::MDNode>(operand); fields->getOperand(0).equalsStr(name))
      return fields->getNumOperands() > 1
                 ? llvm::mdconst::extract<llvm::ConstantInt>(fields->getOperand(1))->getZExtValue()
                 : 0;
  return std::nullopt;
}

/// A loop pragma, as a property `!{name, !"its arguments"}` of the loop's `llvm.loop`. The name is this
/// prefix and the pragma's, as in `weft.pragma.ivdep`.
constexpr llvm::StringLiteral pragmaPrefix = "weft.pragma.";

} // namespace weft::compiler::fpga
