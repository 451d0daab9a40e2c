// Checks many OpenCL C expressions against the host, with one program.
#pragma once

#include "numbers.h"

#include <functional>
#include <optional>
#include <utility>

namespace weft::test {

/// What an expression should give.
struct Expectation {
  Expectation(Number value) : value(value) {}
  Expectation(Number value, Number slack) : value(value), slack(slack) {}
  /// Any result will do.
  Expectation(std::nullopt_t) {}

  std::optional<Number> value;
  /// An absolute error that is allowed, which also lets a zero have either sign.
  std::optional<Number> slack;
};

/// A host function of one to four numbers.
class Reference {
public:
  using Arguments = std::array<Number, 4>;

  template <typename F>
  Reference(const F& f) : call([f = std::decay_t<F>(f)](const Arguments& a) { return apply(f, a); }) {}
  Expectation operator()(const Arguments& arguments) const { return call(arguments); }

private:
  template <typename F>
  static Expectation apply(const F& f, const Arguments& a) {
    if constexpr (std::is_invocable_v<F, Number>)
      return f(a[0]);
    else if constexpr (std::is_invocable_v<F, Number, Number>)
      return f(a[0], a[1]);
    else if constexpr (std::is_invocable_v<F, Number, Number, Number>)
      return f(a[0], a[1], a[2]);
    else
      return f(a[0], a[1], a[2], a[3]);
  }

  std::function<Expectation(const Arguments&)> call;
};

/// Expressions of the arguments `x`, `y`, `z` and `w`, in which `#` stands for the width's suffix. They may
/// write to `t`, which has the type of `x`, and to `n`, which holds ints.
class Batch {
public:
  /// `width` is that of every argument and result.
  explicit Batch(int width) : width(width) {}

  /// With `ulps` of 0, the result must be the reference rounded to nearest.
  void add(std::string expression, Type result, const std::vector<Type>& arguments, Reference reference,
           double ulps = 0);

  /// Evaluates everything on edge cases and seeded random arguments, and fails the test for each expression
  /// that is wrong.
  void check() const;

private:
  struct Case {
    std::string expression;
    Type result;
    Reference reference;
    double ulps;
  };
  /// The cases with the same types of argument, which share a kernel.
  struct Group {
    std::vector<Type> arguments;
    std::vector<Case> cases;
  };

  std::string kernelSource(const Group& group, size_t index) const;
  void compare(const Group& group, const Case& test, const std::vector<Reference::Arguments>& inputs,
               const std::byte* results) const;

  int width;
  std::vector<Group> groups;
};

} // namespace weft::test
