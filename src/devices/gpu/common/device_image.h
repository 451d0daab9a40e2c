#pragma once

#include "devices/gpu/common/gpu.h"
#include "runtime/memory/image_object.h"

namespace weft::gpu {

/// What a card keeps for an image object besides its rows: the descriptor that kernels get, and textures.
class DeviceImage final : public Counted {
public:
  /// It lives as long as `image`. All but the destructor throw an `Error`.
  static DeviceImage& of(ImageObject& image, Gpu& gpu);
  ~DeviceImage() override;

  Address descriptor() const { return descriptor_; }
  /// Makes the textures for these `image::GpuCode::samplerModes`. False if the format has none.
  bool addTextures(uint32_t modes);
  /// Comes before a launch that filters the image, with the context current. A replay may have written the
  /// image since it began, and may be captured rather than run.
  void refreshTextures(StreamHandle stream, bool isReplay);

private:
  DeviceImage(const ImageObject& image, Gpu& gpu);

  const ImageObject& image_;
  Gpu& gpu_;
  Address texels_;
  Address descriptor_ = 0;
  Mutex mutex_;
  std::unique_ptr<Textures> textures_;
  uint32_t modes_ = 0;
  /// The version that the textures have for later work of that stream. Another makes its own copy of the
  /// same.
  std::optional<std::pair<uint64_t, StreamHandle>> refreshed_;
};

} // namespace weft::gpu
