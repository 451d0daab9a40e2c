// What all entry points share: checking handles, turning exceptions into codes, and answering queries.
#pragma once

#include "runtime/objects/context.h"
#include "runtime/objects/error.h"
#include "runtime/objects/object.h"

#include <cstring>
#include <new>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace weft {

template <class HandleType>
void checkHandle(HandleType* handle, cl_int code = HandleType::invalidCode) {
  require(handle && handle->hasValidTag(), code);
}

/// The object behind a handle.
template <class Object, class HandleType>
Object& checked(HandleType* handle, cl_int code = HandleType::invalidCode) {
  checkHandle(handle, code);
  return static_cast<Object&>(*handle);
}

/// Gives the application a reference.
template <class Object>
Object* toHandle(const Ref<Object>& object) {
  object->retain();
  return object.get();
}

template <class Body>
cl_int guard(Body body) noexcept {
  try {
    body();
    return CL_SUCCESS;
  } catch (const Error& error) {
    return error.code();
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (...) {
    return CL_OUT_OF_RESOURCES;
  }
}

/// For entry points that return a pointer, and their code through `errcode`.
template <class Body>
auto createGuard(cl_int* errcode, Body body) noexcept {
  decltype(body()) result = nullptr;
  cl_int code = guard([&] { result = body(); });
  if (errcode) *errcode = code;
  return result;
}

/// Passes the cause of an `Error` from `body` to the context's callback, since a code cannot carry it.
template <class Body>
auto withCauseReported(const Context& context, Body body) {
  try {
    return body();
  } catch (const Error& error) {
    context.reportError(error.what());
    throw;
  }
}

template <class Object, class HandleType>
cl_int retainHandle(HandleType* handle) {
  return guard([&] { checked<Object>(handle).retain(); });
}

template <class Object, class HandleType>
cl_int releaseHandle(HandleType* handle) {
  return guard([&] { require(checked<Object>(handle).release(), HandleType::invalidCode); });
}

/// A list that is given by a count and a pointer, either both or neither.
template <class T>
std::span<T> checkedList(cl_uint count, T* items, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), code);
  return {items, count};
}

/// Copies a list of names and values up to and including its final zero. No name may come twice.
template <class Property>
std::vector<Property> copyProperties(const Property* list, cl_int duplicateCode) {
  std::vector<Property> copy;
  if (!list) return copy;
  for (; *list != 0; list += 2) {
    for (size_t i = 0; i < copy.size(); i += 2) require(copy[i] != *list, duplicateCode);
    copy.insert(copy.end(), list, list + 2);
  }
  copy.push_back(0);
  return copy;
}

/// For such a copy.
inline std::optional<cl_properties> propertyIn(std::span<const cl_properties> list, cl_properties name) {
  for (size_t i = 0; i + 1 < list.size(); i += 2)
    if (list[i] == name) return list[i + 1];
  return std::nullopt;
}

inline void checkPropertyNames(std::span<const cl_properties> list,
                               std::initializer_list<cl_properties> known, cl_int code) {
  for (size_t i = 0; i + 1 < list.size(); i += 2) require(std::ranges::count(known, list[i]) != 0, code);
}

/// The answer to a clGet...Info call. Each caller names the type that the specification gives.
class InfoWriter {
public:
  InfoWriter(size_t capacity, void* destination, size_t* sizeOut)
      : capacity_(capacity), destination_(destination), sizeOut_(sizeOut) {}

  template <class T>
  void write(std::type_identity_t<T> value) {
    writeArray<T>({&value, 1});
  }

  template <class T>
  void writeArray(std::span<const std::type_identity_t<T>> values) {
    if (void* destination = claim(values.size_bytes()); destination && !values.empty())
      std::memcpy(destination, static_cast<const void*>(values.data()), values.size_bytes());
  }

  /// Converts each of `values`.
  template <class T, class Range>
  void writeEach(const Range& values) {
    writeArray<T>(std::vector<T>(values.begin(), values.end()));
  }

  void writeString(std::string_view text) {
    if (auto* destination = static_cast<char*>(claim(text.size() + 1)))
      destination[text.copy(destination, text.size())] = '\0';
  }

  /// Reports the size of the answer. Returns where it goes, or null if only the size was asked for.
  void* claim(size_t size) {
    require(!destination_ || capacity_ >= size, CL_INVALID_VALUE);
    if (sizeOut_) *sizeOut_ = size;
    return destination_;
  }

private:
  size_t capacity_;
  void* destination_;
  size_t* sizeOut_;
};

} // namespace weft
