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

/// String attributes of a kernel, of which the last three have decimal numbers, separated by commas, as
/// values.
constexpr llvm::StringLiteral autorunAttribute = "weft.autorun";
constexpr llvm::StringLiteral computeUnitsAttribute = "weft.compute-units";
constexpr llvm::StringLiteral simdAttribute = "weft.simd-work-items";
constexpr llvm::StringLiteral maxDimensionsAttribute = "weft.max-global-work-dim";
/// A string attribute of a kernel's pipe parameter.
constexpr llvm::StringLiteral blockingAttribute = "weft.blocking";

/// A loop pragma, as a property `!{name, !"its arguments"}` of the loop's `llvm.loop`. The name is this
/// prefix and the pragma's, as in `weft.pragma.ivdep`. No code depends on them.
constexpr llvm::StringLiteral pragmaPrefix = "weft.pragma.";

} // namespace weft::compiler::fpga
