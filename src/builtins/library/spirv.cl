// What only SPIR-V needs: writes of integers that have no sign of their own.

#define WRITE_INTEGERS(type, position)                                                                       \
  BUILTIN void __write_image_integers(type image, position at, int4 colour) {                                \
    int format = get_image_channel_data_type(image);                                                         \
    if (format >= CLK_UNSIGNED_INT8 && format <= CLK_UNSIGNED_INT32)                                         \
      write_imageui(image, at, as_uint4(colour));                                                            \
    else                                                                                                     \
      write_imagei(image, at, colour);                                                                       \
  }
#define WRITES(access)                                                                                       \
  WRITE_INTEGERS(access image1d_t, int)                                                                      \
  WRITE_INTEGERS(access image1d_buffer_t, int)                                                               \
  WRITE_INTEGERS(access image1d_array_t, int2)                                                               \
  WRITE_INTEGERS(access image2d_t, int2)                                                                     \
  WRITE_INTEGERS(access image2d_array_t, int4)                                                               \
  WRITE_INTEGERS(access image3d_t, int4)
WRITES(write_only)
WRITES(read_write)
