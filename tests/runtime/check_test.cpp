// Checking mode. These tests run with WEFT_DEVICES=cpu,fpga.
#include "support/extension_function.h"
#include "support/recording.h"
#include "support/scoped_variable.h"

namespace weft::test {
namespace {

using testing::IsSubstring;

constexpr size_t items = 64;

/// A body that is at fault where `n` is 1, and sound where it is 0.
struct Twins {
  const char* body;
  const char* finding;
};

class CheckTest : public OpenClTest {
protected:
  CheckTest() { use(CL_DEVICE_TYPE_CPU); }

  void use(cl_device_type type) {
    check(clGetDeviceIDs(platform, type, 1, &device, nullptr));
    auto keep = [](const char* text, const void*, size_t, void* all) {
      static_cast<std::vector<std::string>*>(all)->emplace_back(text);
    };
    context = create(clCreateContext, nullptr, 1, &device, +keep, &findings);
    queue = makeQueue(0);
    out = upload(std::vector<int>(items));
    std::vector<int> ones(items, 1);
    in = create(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, items * sizeof(int),
                ones.data());
  }

  /// The body is on line 3.
  Owned<cl_kernel> kernelWith(const std::string& body, const std::string& options = {}) const {
    return makeKernel(
        "constant int table[4] = {1, 2, 3, 4}; __attribute__((noinline)) int get(const int* p, int at) { "
        "return p[at]; } "
        "__attribute__((noinline)) void put(int* p, int at, int n) { p[at] = get(&n, 0); }\n"
        "kernel void k(global int* out, global int* in, constant int* fixed, local int* shared, "
        "int n) { int i = get_global_id(0), me = get_local_id(0); local int tile[32];\n" +
            body + "\n}",
        "-cl-std=CL3.0 -w " + options);
  }

  /// Runs two groups, and returns the command's status.
  cl_int launch(cl_kernel kernel, int n) {
    setArguments(kernel, out, in, in, LocalBytes{32 * sizeof(int)}, n);
    const size_t group = 32;
    cl_event handle = nullptr;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, &handle));
    Owned event(handle);
    clFinish(queue);
    return statusOf(event);
  }

  void expectOnlyFaultsFound(std::initializer_list<Twins> all) {
    for (const Twins& twins : all)
      for (const char* options : {"--vectorize=off", "--vectorize=8"}) {
        SCOPED_TRACE(std::string(twins.body) + ' ' + options);
        Owned kernel = kernelWith(twins.body, options);
        findings.clear();
        EXPECT_EQ(launch(kernel, 0), CL_COMPLETE);
        EXPECT_EQ(findings, std::vector<std::string>());
        EXPECT_EQ(launch(kernel, 1), CL_OUT_OF_RESOURCES);
        EXPECT_EQ(findings.size(), 1);
        EXPECT_PRED_FORMAT2(IsSubstring, twins.finding, findings.empty() ? "" : findings.front());
      }
  }

  ScopedVariable checking{"WEFT_CHECK", "1"};
  std::vector<std::string> findings;
  Owned<cl_mem> out;
  Owned<cl_mem> in;
};

TEST_F(CheckTest, AFaultOfAnEnqueuedBlockFailsItsParent) {
  Owned onDevice =
      makeQueue(CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  expectOnlyFaultsFound({{"if (i == 0) enqueue_kernel(get_default_queue(), 0, ndrange_1D(4), ^{ *out = "
                          "table[get_global_id(0) + n]; });",
                          "of constant variable 'table'"}});
}

TEST_F(CheckTest, FindsAccessesOutOfBounds) {
  expectOnlyFaultsFound({
      {"out[i + n] = 1;", "<source>:3: kernel 'k', work-item (63, 0, 0): out-of-bounds write of 4 bytes at "
                          "offset 256 of global argument 0 'out', which has 256 bytes"},
      {"out[i] = in[i - n];", "(0, 0, 0): out-of-bounds read of 4 bytes at offset -4 of global argument 1"},
      {"out[i] = in[in[i] * 63 + n];", "read of 4 bytes at offset 256"},
      {"out[i] = vload4(0, in + 60 + n).w;", "read of 16 bytes at offset 244"},
      {"atomic_inc(out + 63 + n);", "atomic update of 4 bytes at offset 256"},
      {"out[i] = fixed[i + n];", "of constant argument 2 'fixed'"},
      {"out[i] = table[i % 4 + n];", "of constant variable 'table', which has 16 bytes"},
      {"shared[me + n] = 1;", "offset 128 of local argument 3 'shared'"},
      {"tile[me + n] = 1;", "offset 128 of local variable 'tile'"},
      {"int a[5] = {0}; a[i % 5 + n] = i; out[i] = a[n];",
       "write of 4 bytes at offset 20 of private variable 'a'"},
      {"int a[2] = {i, i}; if (n) a[2] = 1; out[i] = a[0];", "offset 8 of private variable 'a'"},
      {"int a[2] = {i, i}; for (int j = 0; j < 2 + n; ++j) out[i] += a[j];",
       "offset 8 of private variable 'a'"},
      {"global int* p = i & 1 ? out : in; for (int j = 0; j < 63 + n; ++j) ++p; shared[me] = *p;",
       "offset 256 of global argument"},
      {"global int* both[2] = {in, out}; both[in[i]][i + n] = 1;", "offset 256 of global argument 0 'out'"},
      {"if (n) *(global int*)0 = 1;", "out-of-bounds write"},
      {"*(global int*)(n ? 4096 : (ulong)out) = 1;", "out-of-bounds write"},
      {"typedef struct { int a[16]; } S; ((global S*)out)[3 + n] = *(global S*)in;", "write of 64 bytes"},
      {"wait_group_events(1, (event_t[]){async_work_group_copy(tile, in + 32 + n, 32, 0)});", "offset 256"},
  });
}

TEST_F(CheckTest, FollowsPointersIntoRoutines) {
  expectOnlyFaultsFound({
      {"out[i] = get(in + i, n);", "global argument 1 'in'"},
      {"int own[3] = {1, 2, 3}; put(own + 1, 1 + n, i); out[i] = own[i % 3];", "private variable 'own'"},
      {"put(tile, me / (1 + n), i); barrier(CLK_LOCAL_MEM_FENCE); out[i] = get(tile, 0);", "race"},
      {"if (me >= n) put(tile, me, i); barrier(CLK_LOCAL_MEM_FENCE); out[i] = get(tile, 0);",
       "uninitialised"},
  });
}

TEST_F(CheckTest, FindsMisalignedAccessesAndWritesToReadOnlyBuffers) {
  expectOnlyFaultsFound({
      {"out[i] = ((global int4*)(in + n))->x;",
       "misaligned read of 16 bytes at offset 4 of global argument 1"},
      {"*(local int*)((local char*)tile + 2 * n) = 1;", "misaligned write of 4 bytes at offset 2 of local"},
      {"int a[4] = {0}; *(int*)((char*)a + n) = i; out[i] = a[n];",
       "misaligned write of 4 bytes at offset 1"},
      {"out[i] = *(constant int*)((constant char*)fixed + n);", "misaligned read of 4 bytes at offset 1"},
      {"(n ? in : out)[i] = 2;", "read-only memory: write of 4 bytes"},
  });
  EXPECT_EQ(download<int>(in), std::vector<int>(items, 1));
}

TEST_F(CheckTest, FindsBarriersThatOnlyPartOfAGroupReaches) {
  expectOnlyFaultsFound({
      {"if (me < 32 - n) barrier(CLK_LOCAL_MEM_FENCE);", "<source>:3: kernel 'k', work-item"},
      {"if (i >= 32 + n) return; barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;", "divergent barrier"},
      {"for (int j = me & n; j < 3; ++j) barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;", "divergent barrier"},
      {"if (me < n) barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1; barrier(CLK_LOCAL_MEM_FENCE);",
       "divergent barrier"},
  });
}

TEST_F(CheckTest, FindsRacesOnLocalMemory) {
  expectOnlyFaultsFound({
      {"tile[me] = i; barrier(1); tile[me] = me; if (!n) barrier(1); out[i] = tile[me ^ 1];",
       "of local variable 'tile', which work-item ("},
      {"tile[me] = i; barrier(1); out[i] = tile[31 - me]; if (!n) barrier(1); if (me == 31) tile[me] = 0;",
       "which work-item ("},
      {"tile[me] = i; barrier(1); out[i] = tile[0]; if (!n) barrier(1); if (me == 31) tile[0] = 0;",
       "other work-items have read with no barrier since"},
      {"shared[me / 2] = me * n;", "data race: write of 4 bytes"},
      {"((local char*)tile)[me >> n] = me;", "data race: write of 1 byte"},
      {"tile[me] = 0; barrier(1); atomic_inc(tile); if (me == 31) out[i] = tile[1 - n];", "data race: read"},
      {"tile[0] = 0; barrier(1); atomic_inc(tile); out[i] = n ? tile[0] : *(volatile local int*)tile;",
       "data race"},
      {"((local int4*)tile)[me / 4][n ? 0 : me % 4] = me;", "data race: write of 4 bytes"},
  });
}

TEST_F(CheckTest, FindsReadsOfLocalMemoryNeverWritten) {
  expectOnlyFaultsFound({
      {"if (i < 64 - n) tile[me] = 1; barrier(1); out[i] = tile[me];",
       "work-item (63, 0, 0): uninitialised read of 4 bytes at offset 124 of local variable 'tile'"},
      {"shared[0] = 0; barrier(1); atomic_inc(shared + n);", "uninitialised atomic update"},
      {"local int2* v = (local int2*)tile; if (me < 16) v[me].x = 1; barrier(1); out[i] = v[me / 2][n];",
       "uninitialised read of 4 bytes"},
  });
}

TEST_F(CheckTest, AcceptsPaddingPackedTypesEndPointersAndComponents) {
  expectOnlyFaultsFound({
      {"typedef struct { char tag; float value; } S; local S all[32];"
       "if (me >= n) all[me].tag = 1, all[me].value = i; barrier(1); S s = all[31 - me]; out[i] = s.tag + "
       "s.value;",
       "uninitialised read"},
      {"typedef struct __attribute__((packed)) { uint v; } W; local uchar bytes[35];"
       "bytes[me] = bytes[me % 3 + 32] = 1; barrier(1); out[i] = ((local W*)(bytes + me + n))->v + ((local "
       "W*)(bytes + 1))->v;",
       "out-of-bounds read of 4 bytes at offset 32"},
      {"typedef ushort Loose __attribute__((aligned(1))); uchar bytes[8] = {i};"
       "out[i] = *(Loose*)(bytes + i % 7 + n);",
       "out-of-bounds read of 2 bytes at offset 7"},
      {"local int4 v[32]; v[me + n].yz = (int2)i;", "out-of-bounds write"},
      {"global int* ends[2] = {in + 64, in + 63 + in[0]}; out[i] = ends[i & 1][n - 1];",
       "out-of-bounds read"},
      {"local int2* v = (local int2*)tile; if (me & 1) v[me / 2].x = me; else if (n) v[me / 2].x = 0;"
       "else v[me / 2].y = me; barrier(1); out[i] = v[me / 2].x;",
       "data race"},
  });
}

TEST_F(CheckTest, AcceptsCollectivesAndSubGroupExchanges) {
  Owned kernel = kernelWith("tile[me] = 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE);"
                            "out[i] = work_group_reduce_add(tile[me - get_sub_group_local_id()]);");
  EXPECT_EQ(launch(kernel, 0), CL_COMPLETE);
  EXPECT_EQ(download<int>(out), std::vector<int>(items, 32));
}

TEST_F(CheckTest, LeavesOutOnlyTheBadAccessAndTellsOnce) {
  Owned whole = upload(std::vector<int>(2 * items));
  const cl_buffer_region half{0, items * sizeof(int)};
  out = create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
  Owned kernel = kernelWith("out[i + n] = 7;");
  for (int round = 0; round < 2; ++round) EXPECT_EQ(launch(kernel, 5), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(findings.size(), 1);
  std::vector<int> expected(2 * items);
  std::fill(&expected[5], &expected[items], 7);
  EXPECT_EQ(download<int>(whole), expected);
}

TEST_F(CheckTest, EndsALoopThatOnlyLostAccessesKeepGoing) {
  EXPECT_EQ(launch(kernelWith("long j = 0; while (in[j] != n) ++j; out[i] = j;"), 9), CL_OUT_OF_RESOURCES);
}

TEST_F(CheckTest, EndsSuchALoopOnAFibre) {
  use(CL_DEVICE_TYPE_ACCELERATOR);
  Owned kernel =
      makeKernel("channel int c;\n"
                 "kernel void k(global int* out, global int* in, constant int* fixed, local int* l, int n) {"
                 "  write_channel_intel(c, n); int wanted = read_channel_intel(c);"
                 "  long j = 0; while (in[j] != wanted) ++j; out[0] = j; }");
  EXPECT_EQ(launch(kernel, 9), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(launch(kernel, 1), CL_COMPLETE);
}

TEST_F(CheckTest, KnowsTheBoundsOfSvmBlocks) {
  auto* block = static_cast<int*>(clSVMAlloc(context, 0, (items + 1) * sizeof(int), 0));
  Owned kernel = makeKernel("kernel void k(global int* p) { p[(int)get_global_id(0) - 1] = 1; }");
  for (int start : {2, 3}) {
    check(clSetKernelArgSVMPointer(kernel, 0, block + start));
    check(enqueue(kernel, {{items}}));
    EXPECT_EQ(clFinish(queue), start == 2 ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
  }
  ASSERT_EQ(findings.size(), 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "offset 260 of global argument 0 'p', which has 260 bytes", findings[0]);
  clSVMFree(context, block);
}

TEST_F(CheckTest, KnowsTheBoundsOfUnifiedMemoryInAReplay) {
  auto* block = static_cast<int*>(
      WEFT_EXTENSION(clSharedMemAllocINTEL)(context, device, nullptr, items * sizeof(int), 0, nullptr));
  Owned kernel = makeKernel("kernel void k(global int* p) { p[get_global_id(0)] = 1; }");
  check(WEFT_EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, block + 1));
  Recording recording(platform, queue);
  check(recording.launch(kernel, items));
  check(recording.finalise());
  recording.replay();
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "offset 256 of global argument 0 'p', which has 256 bytes", findings[0]);
}

TEST_F(CheckTest, ChecksKernelsWithChannelsOnTheFpgaDevice) {
  use(CL_DEVICE_TYPE_ACCELERATOR);
  Owned kernel =
      makeKernel("channel int c __attribute__((depth(4)));\n"
                 "kernel void k(global int* out, global int* in, constant int* fixed, local int* l, "
                 "int n) { write_channel_intel(c, 1); out[get_global_id(0) + n] = "
                 "read_channel_intel(c); }");
  EXPECT_EQ(launch(kernel, 0), CL_COMPLETE);
  EXPECT_EQ(launch(kernel, 1), CL_OUT_OF_RESOURCES);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "<source>:2: kernel 'k', work-item (63, 0, 0): out-of-bounds",
                      findings[0]);
}

} // namespace
} // namespace weft::test
