// A program's own functions and variables under the names of built-in functions.
#include "support/opencl_fixture.h"

namespace weft::test {
namespace {

class OverloadTest : public OpenClTest {
protected:
  /// The values of `expressions`, which a kernel computes after `declarations`. It has `x`, which is 1.5f.
  std::vector<float> evaluate(const std::string& declarations, const std::vector<std::string>& expressions,
                              const std::string& options = {}) const {
    std::string source = declarations + "\nkernel void k(global float* out, float x) {\n";
    for (const std::string& expression : expressions) source += "*out++ = " + expression + ";\n";
    return run<float>(makeKernel(source + "}", options), {{1}}, expressions.size(), 1.5F);
  }
};

using Values = std::vector<float>;

TEST_F(OverloadTest, JoinsTheBuiltInOnesWhereverItIsDeclared) {
  const std::string head = "uint mad(uint a, uint b, uint c)", body = "{ return a + b + c; }";
  const std::string own = "__attribute__((overloadable)) " + head;
  const std::array all{own + body,
                       "static " + own + body,
                       "inline " + own + body,
                       head + body,
                       "static " + head + body,
                       own + ";" + own + body,
                       "#define DECLARE " + own + body + "\nDECLARE",
                       "float early(float v) { return mad(v, v, v); }" + own + body};
  for (const std::string& declarations : all)
    for (const char* options : {"-Werror", "-Werror -cl-std=CLC++"})
      EXPECT_EQ(
          evaluate(declarations, {"mad(x, x, x)", "mad(2u, 3u, 4u)", "mad((float2)x, 2.f, 1.f).y"}, options),
          (Values{3.75, 9, 4}))
          << declarations << options;
}

TEST_F(OverloadTest, MayBeDeclaredInABlock) {
  EXPECT_EQ(evaluate(R"(
      float before(float v) { return fabs(v); }
      float inner(float v) {
        __attribute__((overloadable)) int fabs(int);
        { int fabs = 2; v *= fabs; }
        return fabs(v) + fabs(7);
      }
      __attribute__((overloadable)) int fabs(int v) { return 100; })",
                     {"inner(-x / 4)", "before(-x)", "fabs(-x)"}),
            (Values{100.75, 1.5, 1.5}));
}

TEST_F(OverloadTest, MayCallTheBuiltInOnes) {
  EXPECT_EQ(evaluate(R"(
      typedef struct { float low, high; } Span;
      __attribute__((overloadable)) Span floor(Span s) { return (Span){floor(s.low), floor(s.high)}; }
      float clamp(float v) { return clamp(v, 0.f, 1.f); })",
                     {"floor((Span){x, 3 * x}).high", "clamp(x)"}),
            (Values{4, 1}));
}

TEST_F(OverloadTest, MayBeATemplateOrComeFromANamespace) {
  EXPECT_EQ(evaluate(R"(
      template <class T> struct Box { T value; };
      template <class T> Box<T> ceil(Box<T> box) { return {ceil(box.value)}; }
      namespace own { int trunc(int) { return 9; } }
      using own::trunc;
      struct Holder { float get(float v) { return trunc(v) + ::ceil(v); } };
      static_assert(sizeof(trunc(1.0)) == 8, "");)",
                     {"ceil(Box<float>{x}).value", "trunc(x)", "trunc(1)", "Holder().get(x)"}, "-x clc++"),
            (Values{2, 1, 9, 3}));
}

TEST_F(OverloadTest, OfTheSameParametersReplacesOnlyThatOne) {
  for (const char* prefix : {"", "static "})
    EXPECT_EQ(evaluate(std::string("__attribute__((overloadable)) char fmax(char a) { return a; }\n"
                                   "float early(float v) { return fmax((double)v, 0.); }\n") +
                           prefix + "__attribute__((overloadable)) int fmax(float a, float b) { return 42; }",
                       {"fmax(x, x)", "fmax((double)x, 0.)", "early(x)"}),
              (Values{42, 1.5, 1.5}));
}

TEST_F(OverloadTest, DoesNotChangeWhatTheLibraryCalls) {
  EXPECT_EQ(evaluate("__attribute__((overloadable)) float dot(float2 a, float2 b) { return -1; }\n"
                     "__attribute__((overloadable)) float sqrt(float a) { return -1; }",
                     {"round(length((float2)(2 * x, 4)))", "sqrt(x)"}),
            (Values{5, -1}));
}

TEST_F(OverloadTest, APlainFunctionOrAVariableMayTakeTheName) {
  EXPECT_EQ(evaluate(R"(
      int min(int a, int b) { return a + b; }
      int abs(int a) { return 7; }
      constant float step = 0.25f;
      int get_sub_group_size(void) { return 11; })",
                     {"min(x, x)", "abs(1)", "step", "get_sub_group_size()", "({ float mix = x; mix; })"}),
            (Values{2, 7, 0.25, 11, 1.5}));
}

TEST_F(OverloadTest, IsTakenWithAWarningWhereNoneIsBest) {
  const std::string own = "__attribute__((overloadable)) float max(float a, float b) { return a + b; }";
  EXPECT_EQ(evaluate(own, {"max(max(x, 1), 2)", "max(3, 4)"}, "-Werror"), (Values{4.5, 4}));
  Owned program = fromSource(own + "float f(float x) { return max(x, 0); }");
  ASSERT_EQ(build(program), CL_SUCCESS);
  EXPECT_NE(buildLog(program).find("warning: no overload of 'max'"), std::string::npos);
}

} // namespace
} // namespace weft::test
