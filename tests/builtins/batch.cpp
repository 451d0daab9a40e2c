#include "batch.h"

#include "device.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace weft::test {
namespace {

/// A multiple of every width, with room for all pairs of edge cases and as many random arguments.
constexpr size_t valueCount = 48 * 320;
/// Each argument and each result has a column of this many bytes in its buffer.
constexpr size_t columnSize = valueCount * sizeof(double);
constexpr size_t casesPerKernel = 24;
constexpr std::string_view argumentNames = "xyzw";

std::vector<Reference::Arguments> makeInputs(const std::vector<Type>& types) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::mt19937_64 generator(1);
  std::vector<Reference::Arguments> inputs(valueCount);
  size_t combinations = 1;
  for (size_t a = 0; a < types.size(); ++a) {
    std::vector<Number> edges = types[a].edges();
    size_t edgeCount = types.size() == 1 ? edges.size() : valueCount / 2;
    for (size_t i = 0; i < valueCount; ++i)
      inputs[i][a] = i >= edgeCount ? types[a].random(generator)
                                    : edges[(a < 2 ? i / combinations : generator()) % edges.size()];
    combinations *= edges.size();
  }
  return inputs;
}

bool matches(Number actual, const Expectation& expected, Type type, double ulps) {
  if (!expected.value) return true;
  Number exact = *expected.value, rounded = type.round(exact);
  if (!type.isFloat()) return actual == exact;
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual);
  if (actual == rounded) return expected.slack || std::signbit(actual) == std::signbit(rounded);
  if (std::isinf(exact) || (exact == 0 && !expected.slack)) return false;
  // The conformance suite allows no early overflow in double.
  if (std::isinf(actual) && type.bits == 64) return false;
  if (std::isinf(actual)) actual = std::copysign(std::ldexp(1.0L, type.maxExponent + 1), actual);
  return std::fabs(actual - exact) <= ulps * type.ulp(exact) + expected.slack.value_or(0);
}

} // namespace

void Batch::add(std::string expression, Type result, const std::vector<Type>& arguments, Reference reference,
                double ulps) {
  for (size_t at = 0; (at = expression.find('#')) != std::string::npos;)
    expression.replace(at, 1, width == 1 ? "" : std::to_string(width));
  auto name = [](const Type& type) { return std::string_view(type.name); };
  auto group = std::ranges::find_if(groups, [&](const Group& g) {
    return g.cases.size() < casesPerKernel && std::ranges::equal(g.arguments, arguments, {}, name, name);
  });
  if (group == groups.end()) group = groups.insert(group, {arguments, {}});
  group->cases.push_back({std::move(expression), result, std::move(reference), ulps});
}

std::string Batch::kernelSource(const Group& group, size_t index) const {
  std::string suffix = width == 1 ? "" : std::to_string(width);
  std::ostringstream out;
  out << "kernel void k" << index << "(global char* out, global const char* in) {\n"
      << "  size_t i = get_global_id(0);\n"
      << "  " << group.arguments[0].name << suffix << " t; int" << suffix << " n;\n";
  for (size_t a = 0; a < group.arguments.size(); ++a)
    out << "  " << group.arguments[a].name << suffix << " " << argumentNames[a] << " = vload" << suffix
        << "(i, (global const " << group.arguments[a].name << "*)(in + " << a * columnSize << "));\n";
  for (size_t c = 0; c < group.cases.size(); ++c)
    out << "  vstore" << suffix << "((" << group.cases[c].expression << "), i, (global "
        << group.cases[c].result.name << "*)(out + " << c * columnSize << "));\n";
  out << "}\n";
  return out.str();
}

void Batch::compare(const Group& group, const Case& test, const std::vector<Reference::Arguments>& inputs,
                    const std::byte* results) const {
  std::ostringstream examples;
  examples.precision(20);
  size_t wrong = 0;
  for (size_t i = 0; i < valueCount; ++i) {
    Number actual = test.result.load(results + i * test.result.size());
    Expectation expected = test.reference(inputs[i]);
    if (matches(actual, expected, test.result, test.ulps) || ++wrong > 3) continue;
    examples << "\n ";
    for (size_t a = 0; a < group.arguments.size(); ++a)
      examples << " " << group.arguments[a].name << " " << argumentNames[a] << " = " << inputs[i][a];
    examples << " gives " << actual << ", not " << *expected.value;
  }
  EXPECT_EQ(wrong, 0U) << test.expression << " at width " << width << examples.str();
}

void Batch::check() const {
  std::string source = "#define vload(i, p) (p)[i]\n#define vstore(value, i, p) (p)[i] = value\n";
  for (size_t g = 0; g < groups.size(); ++g) source += kernelSource(groups[g], g);
  DeviceProgram program(source);

  for (size_t g = 0; g < groups.size(); ++g) {
    const Group& group = groups[g];
    std::vector<Reference::Arguments> inputs = makeInputs(group.arguments);
    std::vector<std::byte> in(group.arguments.size() * columnSize), out(group.cases.size() * columnSize);
    for (size_t a = 0; a < group.arguments.size(); ++a)
      for (size_t i = 0; i < valueCount; ++i)
        group.arguments[a].store(inputs[i][a], &in[a * columnSize + i * group.arguments[a].size()]);

    program.run("k" + std::to_string(g), {.global = {valueCount / width}}, out, in);
    for (size_t c = 0; c < group.cases.size(); ++c)
      compare(group, group.cases[c], inputs, &out[c * columnSize]);
  }
}

} // namespace weft::test
