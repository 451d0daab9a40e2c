"""Reads Weft's stored images, and relabels their code so that a small launch takes the variant that streams.

src/image/wire.h gives the encoding, and src/image/schema.h the tags.
"""

import ctypes
from collections.abc import Iterator

CHECKSUM_OFFSET, VERSION_OFFSET, BODY_OFFSET = 8, 24, 28
IMAGE_NATIVES = 5
NATIVE_VARIANT, NATIVE_KERNELS = 4, 5
VARIANT_DISTINCT = 3
KERNEL_SUB_GROUP_SIZE, KERNEL_STREAMED_BYTES = 20, 24

Fields = dict[int, bytes]


def encode_number(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + encode_number(rest) if rest else bytes([low])


def take_number(data: bytes) -> tuple[int, bytes]:
    size = next(i for i, byte in enumerate(data, 1) if byte < 0x80)
    return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[:size])), data[size:]


def encode_block(data: bytes) -> bytes:
    return encode_number(len(data)) + data


def take_block(data: bytes) -> tuple[bytes, bytes]:
    size, data = take_number(data)
    return data[:size], data[size:]


def encode_record(fields: Fields) -> bytes:
    return b"".join(encode_number(tag) + encode_block(value) for tag, value in fields.items())


def decode_record(data: bytes) -> Fields:
    fields = {}
    while data:
        tag, data = take_number(data)
        fields[tag], data = take_block(data)
    return fields


def decode_list(data: bytes) -> Iterator[Fields]:
    while data:
        element, data = take_block(data)
        yield decode_record(element)


def checksum(data: bytes) -> bytes:
    class Hash(ctypes.Structure):
        _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))

    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    function.restype = Hash
    return bytes(function(data, ctypes.c_size_t(len(data))))


class Code:
    """The native code of a program that has one kernel."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.variant = decode_record(fields[NATIVE_VARIANT])
        (self.kernel,) = decode_list(fields[NATIVE_KERNELS])

    @property
    def sub_group_size(self) -> int:
        return take_number(self.kernel[KERNEL_SUB_GROUP_SIZE])[0]

    @property
    def can_stream(self) -> bool:
        return take_number(self.kernel[KERNEL_STREAMED_BYTES])[0] > 0

    def encode(self) -> bytes:
        kernels = encode_block(encode_record(self.kernel))
        return encode_record(
            self.fields | {NATIVE_VARIANT: encode_record(self.variant), NATIVE_KERNELS: kernels}
        )


class Image:
    """What `weftc` writes for one target: the general code, and then any variant."""

    def __init__(self, data: bytes) -> None:
        self.header, self.fields = data[:BODY_OFFSET], decode_record(data[BODY_OFFSET:])
        self.codes = [Code(fields) for fields in decode_list(self.fields[IMAGE_NATIVES])]

    def label_variant_distinct(self) -> None:
        """Has the runtime take the variant if no two buffers overlap, whatever it was built for."""
        _, variant = self.codes
        variant.variant = {VARIANT_DISTINCT: encode_number(1)}

    def encode(self) -> bytes:
        natives = b"".join(encode_block(code.encode()) for code in self.codes)
        rest = self.header[VERSION_OFFSET:] + encode_record(self.fields | {IMAGE_NATIVES: natives})
        return self.header[:CHECKSUM_OFFSET] + checksum(rest) + rest
