// The encoding of images and messages: records of tagged, length-prefixed fields.
//
// A number is an unsigned LEB128, a string is its bytes, a list is a run of length-prefixed elements, and a
// record is a run of (tag, length, value). Readers skip tags that they do not know and leave the default in
// fields that are absent, so a field can be added without a new format version. A tag is never reused.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::image::wire {

template <class Record, class Value>
struct Field {
  uint32_t tag;
  Value Record::* member;

  auto& of(auto& record) const { return record.*member; }
  static bool isWritten(const Record&) { return true; }
};
template <class Record, class Value>
Field(uint32_t, Value Record::*) -> Field<Record, Value>;

/// A member of a part of the record, stored as if it were the record's own.
template <class Record, class Part, class Value>
struct PartField {
  uint32_t tag;
  Part Record::* part;
  Value Part::* member;
  /// It shares its tag with an earlier field, which its default must not overwrite.
  bool omitsDefault = false;

  auto& of(auto& record) const { return record.*part.*member; }
  bool isWritten(const Record& record) const { return !omitsDefault || of(record) != Part().*member; }
};

template <class Record, class Part, class Value>
PartField(uint32_t, Part Record::*, Value Part::*, bool = false) -> PartField<Record, Part, Value>;

/// Specialised for each record as a tuple of `Field`s, and for each enumeration as its last enumerator.
template <class T>
constexpr std::nullptr_t schema = nullptr;

inline void writeNumber(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

/// Removes a number from the front of `in`.
inline std::optional<uint64_t> takeNumber(std::string_view& in) {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !in.empty(); shift += 7) {
    auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    if (shift == 63 && byte > 1) break;
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

/// Removes a length, and that many bytes, from the front of `in`.
inline std::optional<std::string_view> takeBlock(std::string_view& in) {
  std::optional<uint64_t> size = takeNumber(in);
  if (!size || *size > in.size()) return std::nullopt;
  std::string_view block = in.substr(0, *size);
  in.remove_prefix(*size);
  return block;
}

template <class T>
concept List = requires(T list) { list.begin(); } && !std::same_as<T, std::string>;

template <class T>
std::string encode(const T& value) {
  std::string out;
  [[maybe_unused]] auto writeBlock = [&](const std::string& block) {
    writeNumber(out, block.size());
    out += block;
  };
  if constexpr (std::unsigned_integral<T> || std::is_enum_v<T>) {
    writeNumber(out, static_cast<uint64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out = value;
  } else if constexpr (List<T>) {
    for (const auto& element : value) writeBlock(encode(element));
  } else {
    auto writeField = [&](auto field) {
      if (!field.isWritten(value)) return;
      writeNumber(out, field.tag);
      writeBlock(encode(field.of(value)));
    };
    std::apply([&](auto... field) { (writeField(field), ...); }, schema<T>);
  }
  return out;
}

/// Reads all of `in` into `value`. Returns false if it is malformed.
template <class T>
bool decode(std::string_view in, T& value);

template <class T>
bool decodeNumber(std::string_view in, T& value, T largest) {
  std::optional<uint64_t> number = takeNumber(in);
  if (!number || !in.empty() || *number > static_cast<uint64_t>(largest)) return false;
  value = static_cast<T>(*number);
  return true;
}

template <class T>
bool decodeList(std::string_view in, std::vector<T>& list) {
  list.clear();
  while (!in.empty()) {
    std::optional<std::string_view> block = takeBlock(in);
    if (!block || !decode(*block, list.emplace_back())) return false;
  }
  return true;
}

template <class T, size_t Size>
bool decodeList(std::string_view in, std::array<T, Size>& list) {
  for (T& element : list) {
    std::optional<std::string_view> block = takeBlock(in);
    if (!block || !decode(*block, element)) return false;
  }
  return in.empty();
}

template <class T>
bool decodeRecord(std::string_view in, T& record) {
  while (!in.empty()) {
    std::optional<uint64_t> tag = takeNumber(in);
    std::optional<std::string_view> block = takeBlock(in);
    if (!tag || !block) return false;
    auto decodeField = [&](auto field) { return field.tag != *tag || decode(*block, field.of(record)); };
    if (!std::apply([&](auto... field) { return (decodeField(field) && ...); }, schema<T>)) return false;
  }
  return true;
}

template <class T>
bool decode(std::string_view in, T& value) {
  if constexpr (std::unsigned_integral<T>) {
    return decodeNumber(in, value, std::numeric_limits<T>::max());
  } else if constexpr (std::is_enum_v<T>) {
    return decodeNumber(in, value, schema<T>);
  } else if constexpr (std::same_as<T, std::string>) {
    value = in;
    return true;
  } else if constexpr (List<T>) {
    return decodeList(in, value);
  } else {
    return decodeRecord(in, value);
  }
}

} // namespace weft::image::wire
