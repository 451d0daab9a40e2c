#include "support/opencl_fixture.h"

#include <set>
#include <sstream>

namespace weft::test {
namespace {

class PrintfTest : public OpenClTest {
protected:
  /// What a kernel with this body has printed when it ends. Its `out` goes to `results`.
  std::string print(const std::string& body, const Range& range = {{1}}, const std::string& options = {}) {
    Owned kernel = makeKernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                              "kernel void k(global int* out) {" +
                                  body + "}",
                              options);
    testing::internal::CaptureStdout();
    results = run<int>(kernel, range, 8);
    return testing::internal::GetCapturedStdout();
  }

  std::vector<int> results;
};

TEST_F(PrintfTest, ConvertsScalars) {
  EXPECT_EQ(print(R"(
      printf("%d|%+5i|%-4u|%#o|%#x|%04X|%c|%5.2s|%%|", -1, 2, 3, 8, 255, 171, 'w', "eft");
      printf("%hhd|%hu|%ld|%lx|%zu|", 255, -1, -5000000000L, -1L, sizeof(long16));
      printf("%f|%.1e|%G|%a|%.17g|%.2f|%F|", 1.5f, 250.0f, 1e-10f, 0.5f, 0.1, 0.25h, -INFINITY);
      printf("%*.*f|%p", 6, 1, 2.0f, (global void*)0x40);)"),
            "-1|   +2|3   |010|0xff|00AB|w|   ef|%|"
            "-1|65535|-5000000000|ffffffffffffffff|128|"
            "1.500000|2.5e+02|1E-10|0x1p-1|0.10000000000000001|0.25|-INF|"
            "   2.0|0x40");
}

TEST_F(PrintfTest, ConvertsVectorsOfEverySize) {
  for (const char* options : {"", "-cl-opt-disable", "-cl-std=CLC++"})
    EXPECT_EQ(print(R"(
        long8 wide = (long8)(1, 2, 3, 4, 5, 6, 7, -1L << 40);
        printf("%v16ld|%v3hhu|%v2hd|%#v2hlx|%.1v2hf|%4.1v3hlf|%v2lg|%s", (long16)(wide, -wide),
               (uchar3)(0, 128, 255), (short2)(-1, 7), (uint2)(10, ~0U), (half2)(0.5h, -2),
               (float3)(1, 2, 3), (double2)(1e100, 0), "end");)",
                    {{1}}, options),
              "1,2,3,4,5,6,7,-1099511627776,-1,-2,-3,-4,-5,-6,-7,1099511627776|0,128,255|-1,7|"
              "0xa,0xffffffff|0.5,-2.0| 1.0, 2.0, 3.0|1e+100,0|end")
        << options;
}

TEST_F(PrintfTest, RefusesAFormatThatDoesNotSuitItsArguments) {
  EXPECT_EQ(print(R"(
      out[0] = printf("a%d");
      out[1] = printf("b%s", 1);
      out[2] = printf("c%v4hlf", (float2)0);
      out[3] = printf("d%n", out);
      out[4] = printf("e%");
      out[5] = printf("f%f", 1);
      out[6] = printf("g%999999999999d", 1);
      out[7] = printf("spare", 1);)"),
            "spare");
  EXPECT_EQ(results, (std::vector{-1, -1, -1, -1, -1, -1, -1, 0}));
}

TEST_F(PrintfTest, EachActiveWorkItemPrintsAWholeLine) {
  std::multiset<std::string> expected;
  for (int id = 0; id < 3700; ++id) {
    expected.insert("same");
    if (id % 3 == 0)
      expected.insert(std::to_string(id) + " " + std::to_string(id) + "," + std::to_string(-id));
  }
  for (const char* width : {"--vectorize=auto", "--vectorize=8"}) {
    std::istringstream text(print(R"(
        int id = get_global_id(0);
        printf("same\n");
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % 3 == 0) printf("%d %v2hld\n", id, (int2)(id, -id));)",
                                  {{3700}, {37}}, width));
    std::multiset<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.insert(line);
    EXPECT_TRUE(lines == expected) << width;
  }
}

} // namespace
} // namespace weft::test
