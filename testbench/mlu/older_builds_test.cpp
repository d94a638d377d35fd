// Builds as the tutorials for cnrt 4 do them, and the mistakes of those who come from CUDA.
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

using testing::HasSubstr;

// 128 filters, so that their order in WRAM matters.
constexpr const char* kernel_source = R"(#include "mlu.h"
__mlu_entry__ void Product(float* out, int8* filters) {
  __nram__ int8 ones[128];
  __nram__ float sums[128];
  __wram__ int8 weights[128 * 64];
  __nramset_int((int*)ones, 32, 0x01010101);
  __memcpy(weights, filters, sizeof weights, GDRAM2WRAM);
  __bang_mlp(sums, ones, weights, 128, 64, 0);
  __memcpy(out, sums, sizeof sums, NRAM2GDRAM);
}
)";
constexpr const char* host_source = R"(#include <cnrt.h>
extern "C" void Product();
int main() {
  static signed char filters[128 * 64], reshaped[128 * 64];
  for (int c = 0; c < 128; ++c) filters[c * 64 + c % 64] = c;
  CNRT_CHECK(cnrtFilterReshape(reshaped, filters, 128, 1, 1, 64, CNRT_INT8));
  void* arguments[2];
  cnrtKernelParamsBuffer_t params;
  cnrtGetKernelParamsBuffer(&params);
  for (void*& each : arguments) {
    cnrtMalloc(&each, sizeof filters);
    cnrtKernelParamsBufferAddParam(params, &each, sizeof each);
  }
  cnrtMemcpy(arguments[1], reshaped, sizeof reshaped, CNRT_MEM_TRANS_DIR_HOST2DEV);
  CNRT_CHECK(cnrtInvokeKernel_V2((void*)&Product, {1, 1, 1}, params, CNRT_FUNC_TYPE_BLOCK, nullptr));
  float sums[128];
  cnrtMemcpy(sums, arguments[0], sizeof sums, CNRT_MEM_TRANS_DIR_DEV2HOST);
  printf("%g %g %g\n", sums[1], sums[64], sums[127]);
}
)";

class OlderBuilds : public testing::Test {
 protected:
  OlderBuilds() {
    scratch.write("k.mlu", kernel_source);
    scratch.write("main.cpp", host_source);
  }
  Output shell(const std::string& script) {
    return capture({.argv = {"sh", "-ec", "PATH=$NEUWARE_HOME/bin:$PATH\n" + script},
                    .environment = {{"NEUWARE_HOME", built("neuware")}},
                    .directory = scratch.path()});
  }
  Output run_after(const std::string& script) {
    return shell(script + "\ncncc main.cpp k.o\n./a.out");
  }

  Scratch scratch;
};

TEST_F(OlderBuilds, LaunchAKernelByItsCNameHoweverItWasCompiled) {
  for (const char* script :
       {"cncc --bang-mlu-arch=MLU200 k.mlu -o k.o",
        "cncc -S --bang-mlu-arch=MLU270 --bang-device-only k.mlu -o k.s\n"
        "cnas --device-only -O2 --mcpu x86_64 -i k.s -o k.o",
        "cncc -c --bang-arch=compute_30 --bang-wram-align64 k.mlu",
        "sed '1a #pragma bang walign(64)' k.mlu > wide.mlu\ncncc -c wide.mlu -o k.o"}) {
    const Output result = run_after(script);
    EXPECT_EQ(result.out, "1 64 127\n") << script << result;
    EXPECT_EQ(result.status, 0) << script << result;
  }
}

TEST_F(OlderBuilds, NeedTheirFlagFor64BanksOnLaterChips) {
  EXPECT_EQ(run_after("cncc -c k.mlu").out, "64 2 127\n");
}

TEST_F(OlderBuilds, NeverHideAFunctionOfTheCLibrary) {
  scratch.write("k.mlu", "__mlu_entry__ void puts(float*) {}\n");
  scratch.write("main.cpp", "#include <stdio.h>\nint main() { puts(\"kept\"); }\n");
  EXPECT_EQ(run_after("cncc -c k.mlu").out, "kept\n");
}

TEST_F(OlderBuilds, FindBuiltinsWhoseNamesArePastedOrMisspelt) {
  scratch.write("k.mlu",
                "#define TO(type) __float2##type\n#define GLUE(a, b) a##b\n"
                "__mlu_global__ void k(float* p) { *p = TO(int_up)(*p); GLUE(__bang_sub, "
                "_scalar)(p, p, 1, 1); OP(p, p, 1); }\n");
  const Output pasted = shell("cncc -c k.mlu -DOP=__bang_neg");
  EXPECT_EQ(pasted.status, 0) << pasted;
  EXPECT_THAT(shell("cncc -c k.mlu -DOP=__bang_sqaure").err,
              HasSubstr("did you mean '__bang_square'"));
}

TEST_F(OlderBuilds, HearOfAllThatAChipLacksAtOnce) {
  scratch.write("k.mlu",
                "__mlu_global__ void k(float* p, int* q) {\n__bang_matmul(p, p, p, 1, 64, 64);\n"
                "__bang_incseq(q, 1);\n}\n");
  EXPECT_THAT(shell("cncc -fsyntax-only --bang-mlu-arch=mlu270 k.mlu").err,
              testing::AllOf(HasSubstr("k.mlu:2:1: error: mlu270 has no __bang_matmul of float;"),
                             HasSubstr("k.mlu:3:1: error: mlu270 has no __bang_incseq;")));
}

TEST_F(OlderBuilds, AreWarnedOfAnIntInARealArrayAndSentToTheManual) {
  scratch.write("k.mlu", "__mlu_global__ void k(float* p) { __bang_write_value(p, 8, VALUE); }\n");
  EXPECT_THAT(shell("cncc -c k.mlu -DVALUE=1").err,
              HasSubstr("warning: this writes the bits of an int"));
  for (const std::string value : {"0", "1.0f", "0x7f800000", "taskId"}) {
    EXPECT_EQ(shell("cncc -c -Wall k.mlu -DVALUE=" + value).err, "");
  }
  EXPECT_THAT(shell("cncc -c k.mlu -DVALUE=__bang_histogram").err, HasSubstr("builtins.md lists"));
}

TEST_F(OlderBuilds, FillARealArrayByValueOnMlu200) {
  scratch.write("k.mlu", R"(__mlu_global__ void k() {
  __nram__ half h[128];
  __bang_write_value(h, 64, 255);
  __nramset(h + 64, 64, 0.5);
  printf("%g %g\n", (float)h[63], (float)h[127]);
}
int main() { k<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(); return cnrtSyncDevice(); }
)");
  const Output result = shell("cncc -Werror --bang-mlu-arch=mtp_270 k.mlu && ./a.out");
  EXPECT_EQ(result.out, "255 0.5\n") << result;
}

TEST_F(OlderBuilds, ExplainCudasHabits) {
  scratch.write("k.mlu", "__mlu_global__ void k() {}\nint main() { k<<<4, 1>>>(); }\n");
  EXPECT_THAT(
      shell("cncc k.mlu").err,
      testing::AllOf(HasSubstr("k.mlu:2"), HasSubstr("a launch is kernel<<<dim, type, queue>>>")));
  scratch.write("k.mlu", "int main() {\n  return taskId;\n}\n");
  EXPECT_THAT(shell("cncc k.mlu").err,
              testing::AllOf(HasSubstr("k.mlu:2"), HasSubstr("host code uses 'taskId'")));
}

}  // namespace
}  // namespace presil::test
