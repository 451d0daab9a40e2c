// What the fuzzers of images and messages share.
#pragma once

#include "image/schema.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace weft::fuzz {

inline void expect(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "not so: %s\n", claim);
  std::abort();
}

inline std::string_view textOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Changes one number, string or list somewhere in `value`.
template <class T>
void mutateField(T& value, std::minstd_rand& random) {
  using namespace image::wire;
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(random() % (static_cast<unsigned>(schema<T>) + 1));
  } else if constexpr (std::same_as<T, bool>) {
    value = !value;
  } else if constexpr (std::unsigned_integral<T>) {
    // Near zero, a power of two or the largest value.
    T base = random() % 3 == 0 ? 0 : T{1} << random() % (8 * sizeof(T));
    value = static_cast<T>(base + random() % 5 - 2);
  } else if constexpr (std::same_as<T, std::string>) {
    size_t size = value.size();
    value.resize(size + 32);
    value.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(value.data()), size, value.size()));
  } else if constexpr (List<T>) {
    if constexpr (requires { value.emplace_back(); }) {
      if (value.empty()) return value.resize(1);
      if (random() % 8 == 0) return random() % 2 ? value.pop_back() : value.push_back(value.front());
    }
    mutateField(value[random() % value.size()], random);
  } else {
    size_t chosen = random() % std::tuple_size_v<decltype(schema<T>)>;
    std::apply([&](auto... field) { ((chosen-- == 0 ? mutateField(field.of(value), random) : void()), ...); },
               schema<T>);
  }
}

/// A custom mutator for an encoded record. Changing bytes tests the decoder, but seldom leaves the nested
/// lengths right, so every other change is to a field. Some start afresh from `sample`, which is the seed.
template <class Record>
size_t mutateRecord(uint8_t* data, size_t size, size_t capacity, unsigned seed, Record (*sample)()) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  Record record;
  if (random() % 32 == 0 || !image::wire::decode(textOf(data, size), record)) record = sample();
  mutateField(record, random);
  std::string bytes = image::wire::encode(record);
  size = std::min(bytes.size(), capacity);
  std::memcpy(data, bytes.data(), size);
  return size;
}

} // namespace weft::fuzz
