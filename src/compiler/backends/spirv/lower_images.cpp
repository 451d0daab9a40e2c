// The image functions, and samplers that are constants.
#include "compiler/backends/spirv/declarations.h"
#include "compiler/backends/spirv/lower_builtins.h"

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

/// SPIR-V numbers both lists from zero. OpenCL starts them with `CLK_R` and `CLK_SNORM_INT8`.
constexpr unsigned firstChannelOrder = 0x10b0;
constexpr unsigned firstChannelType = 0x10d0;

Value* constantSampler(const BuiltinCall& call, OperationBuilder& builder) {
  builder.binary.require(spv::CapabilityLiteralSampler);
  // The lowest bit says whether coordinates are normalised, the next three give the addressing, and the two
  // above those the filter.
  uint32_t bits = cast<ConstantInt>(call[0])->getZExtValue();
  uint32_t addressing = bits >> 1 & 7;
  if (addressing > spv::SamplerAddressingModeRepeatMirrored)
    builder.binary.refuse("this sampler's addressing mode");
  return builder.operation(
      spv::OpConstantSampler, call.type(),
      {builder.literal(addressing), builder.literal(bits & 1), builder.literal(bits >> 5 & 1)});
}

Value* read(const BuiltinCall& call, OperationBuilder& builder) {
  if (call.size() == 2) return builder.operation(spv::OpImageRead, call.type(), call.operands());
  Type* pair = TargetExtType::get(builder.getContext(), "spirv.SampledImage", {call[0]->getType()});
  Value* texel = builder.operation(
      spv::OpImageSampleExplicitLod, FixedVectorType::get(call.type()->getScalarType(), 4),
      {builder.operation(spv::OpSampledImage, pair, {call[0], call[1]}), call[2],
       builder.literal(spv::ImageOperandsLodMask), ConstantFP::getZero(builder.getFloatTy())});
  return call.type()->isVectorTy() ? texel : builder.CreateExtractElement(texel, uint64_t{0});
}

/// `name` is what follows "get_image_".
Value* query(const BuiltinCall& call, StringRef name, const TargetExtType& image, OperationBuilder& builder) {
  if (name == "channel_order" || name == "channel_data_type") {
    bool isOrder = name == "channel_order";
    return builder.CreateAdd(
        builder.operation(isOrder ? spv::OpImageQueryOrder : spv::OpImageQueryFormat, call.type(), {call[0]}),
        builder.getInt32(isOrder ? firstChannelOrder : firstChannelType));
  }
  constexpr std::array<StringRef, 5> names{"width", "height", "depth", "array_size", "dim"};
  if (!is_contained(names, name)) return nullptr;
  unsigned shape = image.getIntParameter(ImageParameter::Dimensions);
  unsigned dimensions = shape == spv::Dim3D ? 3 : shape == spv::Dim2D ? 2 : 1;
  unsigned count = dimensions + image.getIntParameter(ImageParameter::Arrayed);
  Type* type = builder.getInt32Ty();
  if (count > 1) type = FixedVectorType::get(type, count);
  Value* sizes = shape == spv::DimBuffer
                     ? builder.operation(spv::OpImageQuerySize, type, {call[0]})
                     : builder.operation(spv::OpImageQuerySizeLod, type, {call[0], builder.getInt32(0)});
  if (name == "dim")
    return builder.CreateShuffleVector(sizes, Constant::getNullValue(type),
                                       ArrayRef<int>({0, 1, 2, 3}).take_front(dimensions == 3 ? 4 : 2));
  if (count == 1) return sizes;
  uint64_t index = name == "array_size" ? dimensions : find(names, name) - names.begin();
  return builder.CreateZExt(builder.CreateExtractElement(sizes, index), call.type());
}

} // namespace

Value* lowerImageFunction(const BuiltinCall& call, OperationBuilder& builder) {
  StringRef name = call.name;
  if (name == "__translate_sampler_initializer") return constantSampler(call, builder);
  const auto* image = call.size() ? dyn_cast<TargetExtType>(call[0]->getType()) : nullptr;
  if (!image || image->getName() != "spirv.Image") return nullptr;
  if (name.consume_front("get_image_")) return query(call, name, *image, builder);
  bool reads = name.consume_front("read_image");
  if ((!reads && !name.consume_front("write_image")) || !is_contained({"f", "h", "i", "ui"}, name))
    return nullptr;
  return reads ? read(call, builder) : builder.operation(spv::OpImageWrite, call.type(), call.operands());
}

} // namespace weft::compiler::spirv
