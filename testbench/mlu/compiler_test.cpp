// presil cc and cncc, as builds use them.
#include <filesystem>

#include "sim/mlu/compiler/launch_syntax.h"
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

using testing::HasSubstr;

// In the library, a kernel calls a device function of another file; both have NRAM of their own.
constexpr const char* kernel_source = R"(#include "shared.h"
__nram__ int buffer[32];
static __mlu_global__ void kernel(int* out) {
  buffer[0] = taskId;
  const int more = helper(taskId);
  out[taskId] = more + buffer[0] + OFFSET;
}
int total() {
  int* device;
  int host[3];
  cnrtMalloc((void**)&device, sizeof host);
  kernel<<<cnrtDim3_t{3, 1, 1},
           cnrtFuncTypeBlock, nullptr>>>(device);
  cnrtMemcpy(host, device, sizeof host, cnrtMemcpyDevToHost);
  cnrtFree(device);
  return host[0] + host[1] + host[2];
}
)";
constexpr const char* helper_source = R"(
static __nram__ int buffer[2] = {10, 20};
static __mlu_global__ void kernel(int* out) { *out = 0; }
__mlu_device__ int helper(int i) { return ++buffer[i % 2]; }
void unused() { kernel<<<cnrtDim3_t{}, cnrtFuncTypeBlock, nullptr>>>(nullptr); }
)";
constexpr const char* main_source = R"(#include <cnrt.h>
int total();
int main() {
  int arch = 0;
  cnrtDeviceGetAttribute(&arch, cnrtAttrISAVersion, 0);
  printf("%d on %d\n", total(), arch);
}
)";

class MluCompiler : public testing::Test {
 protected:
  MluCompiler() {
    scratch.write("shared.h", "__mlu_device__ int helper(int);\n");
    scratch.write("kernel.mlu", kernel_source);
    scratch.write("helper.mlu", helper_source);
    scratch.write("main.cpp", main_source);
  }

  Output in_scratch(const Words& argv) {
    return capture({.argv = argv,
                    .environment = {{"NEUWARE_HOME", built("neuware")}},
                    .directory = scratch.path()});
  }
  Output cc(Words arguments) {
    arguments.insert(arguments.begin(), {built("bin/presil"), "cc"});
    return in_scratch(arguments);
  }
  static void succeeds(const Output& output) { EXPECT_EQ(output.status, 0) << output; }

  // What the compiler says of a file that it must refuse.
  std::string refusal(const std::string& text, const std::string& flag = "-O2") {
    scratch.write("bad.mlu", text);
    const Output output = cc({"-c", "bad.mlu", flag});
    EXPECT_EQ(output.status, 1) << text;
    EXPECT_FALSE(std::filesystem::exists(scratch.path("bad.o")));
    return output.err;
  }

  Scratch scratch;
};

TEST_F(MluCompiler, BuildsTogetherAtAnyOptimisationOrWithASanitizer) {
  for (const char* level : {"-O0", "-O3", "-fsanitize=address"}) {
    succeeds(cc({"kernel.mlu", "helper.mlu", "main.cpp", "-DOFFSET=100", level, "-g",
                 "--bang-mlu-arch", "mtp_270", "-oapp"}));
    EXPECT_EQ(in_scratch({scratch.path("app")}).out, "346 on 270\n");
  }
}

TEST_F(MluCompiler, TheCommandLinesMacrosStayOutOfItsOwnHeaders) {
  const std::string text = R"(
__mlu_global__ void fill(T* data) {
  __nram__ T tile[B];
  __bang_write_value(tile, n, (T)V);
  __memcpy(data, tile, bytes, NRAM2GDRAM);
  printf("%g\n", max(data[n - 1], A(0)));
}
int main() {
  T* data;
  cnrtMalloc((void**)&data, bytes);
  fill START(data);
  cnrtSyncDevice();
  cnrtFree(data);
}
)";
  const std::string launch = "<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>";
  std::string direct = text;
  direct.replace(direct.find("START"), 5, launch);
  const std::string through_macro = "#define START " + launch + text;
  for (const std::string& program : {direct, through_macro}) {
    scratch.write("short.mlu", program);
    succeeds(cc({"short.mlu", "-Werror", "-DB=64", "-D", "T=float", "-DV=7", "-DA(x)=x", "-Dn=8",
                 "-Dbytes=32", "-Ddst=1", "-Dvalue", "-DR=2", "-Dmode=3", "-oapp"}));
    EXPECT_EQ(in_scratch({scratch.path("app")}).out, "7\n");
  }
}

TEST_F(MluCompiler, DeclarationsOfPartsMakeNoCodeUnderAnotherCompiler) {
  scratch.write("parts.cpp", R"(#include "presil_parts.h"
int main() {
  char tile[8];
  int size = 0;
  PRESIL_PART(tile, ++size);
  PRESIL_FORGET_PARTS(tile, ++size);
  return size;
})");
  succeeds(in_scratch({"g++", "-Wall", "-Wextra", "-Werror", "-I", built("neuware/include"),
                       "parts.cpp", "-oapp"}));
  succeeds(in_scratch({scratch.path("app")}));
}

TEST_F(MluCompiler, BuildsSeparatelyIntoASharedLibraryWithRealFlags) {
  const Output compiled = cc({"-c",
                              "kernel.mlu",
                              "helper.mlu",
                              "-D",
                              "OFFSET=0",
                              "-fPIC",
                              "-Wall",
                              "-Werror",
                              "-std=c++11",
                              "-pthread",
                              "-MMD",
                              "--bang-arch=compute_50",
                              "--bang-mlu-arch=mtp_613",
                              "--bang-mlu-arch=MLU290",
                              "--neuware-path=/none",
                              "--no-neuware-version-check",
                              "-Xbang-cnas",
                              "-O1",
                              "-mllvm",
                              "--fmlu-addrspace-warning"});
  succeeds(compiled);
  EXPECT_THAT(compiled.err, HasSubstr("no model of 'mtp_613'"));
  EXPECT_THAT(read_file(scratch.path("kernel.d")),
              testing::ContainsRegex("^kernel.o: .*kernel.mlu.*shared.h"));
  succeeds(cc({"-shared", "kernel.o", "helper.o", "-o", "libops.so"}));
  succeeds(cc({"main.cpp", "-L.", "-lops", "-Wl,-rpath,$ORIGIN", "-o", "app"}));
  EXPECT_EQ(in_scratch({scratch.path("app")}).out, "46 on 592\n");
  EXPECT_EQ(run({"--board", "mlu290"}, {scratch.path("app")}).out, "46 on 290\n");

  scratch.write("loader.c", R"(#include <dlfcn.h>
    #include <stdio.h>
    int main(void) {
      for (int i = 0; i < 2; ++i) {
        void* ops = dlopen("./libops.so", RTLD_NOW);
        printf("%d ", ((int (*)(void))dlsym(ops, "_Z5totalv"))());
        dlclose(ops);
      }
    })");
  succeeds(cc({"loader.c", "-std=c++17", "-Wl,--as-needed", "-o", "loader"}));
  EXPECT_EQ(in_scratch({scratch.path("loader")}).out, "46 46 ");
}

TEST_F(MluCompiler, StandsInForTheToolkitInMake) {
  scratch.write(
      "Makefile",
      "app: main.cpp kernel.o helper.o\n"
      "\tg++ $^ -I'$(NEUWARE_HOME)/include' -L'$(NEUWARE_HOME)/lib64' -lcnrt -lcndrv"
      " -Wl,-rpath,'$(NEUWARE_HOME)/lib64' -o $@\n"
      "%.o: %.mlu\n\t'$(NEUWARE_HOME)/bin/cncc' -DOFFSET=1 --bang-arch=compute_30 -c $< -o $@\n");
  succeeds(in_scratch({"make"}));
  EXPECT_EQ(in_scratch({scratch.path("app")}).out, "49 on 372\n");
}

TEST_F(MluCompiler, StandsInForTheToolkitInCMake) {
  scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(ops CXX)
    list(APPEND CMAKE_MODULE_PATH "$ENV{NEUWARE_HOME}/cmake/modules")
    find_package(BANG REQUIRED)
    set(BANG_CNCC_FLAGS "-Wall -Werror" "--bang-mlu-arch=mtp_220")
    bang_add_library(ops SHARED kernel.mlu helper.mlu)
    target_compile_definitions(ops PRIVATE OFFSET=2)
    bang_add_executable(app main.cpp)
    target_link_libraries(app ops))");
  succeeds(in_scratch({"cmake", "-G", "Ninja", "-B", "out"}));
  succeeds(in_scratch({"cmake", "--build", "out"}));
  EXPECT_EQ(in_scratch({scratch.path("out/app")}).out, "52 on 220\n");
}

TEST_F(MluCompiler, ReadsFilesAsWindowsEditorsSaveThem) {
  std::string text = "\xef\xbb\xbf";
  for (const char letter : std::string(kernel_source))
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  scratch.write("my $kernel; 1.txt", text);
  succeeds(cc(
      {"-x", "bang", "my $kernel; 1.txt", "-x", "none", "helper.mlu", "main.cpp", "-DOFFSET=0"}));
  EXPECT_EQ(in_scratch({scratch.path("a.out")}).out, "46 on 372\n");
}

TEST_F(MluCompiler, ShowsEachStage) {
  scratch.write(
      "arch.mlu",
      "#ifdef __BANG_ARCH__\n__mlu_global__ void k(int* p) { *p = __BANG_ARCH__; }\n#endif\n");
  EXPECT_THAT(cc({"-E", "arch.mlu"}).out, HasSubstr("*p = 372"));
  EXPECT_THAT(cc({"-S", "--bang-device-only", "arch.mlu", "-o", "-"}).out,
              HasSubstr("_Z1kPi.checked:"));
  EXPECT_THAT(in_scratch({built("neuware/bin/cncc"), "--version"}).out,
              testing::StartsWith("cncc v"));
}

TEST_F(MluCompiler, ErrorsNameTheUsersLine) {
  const std::string start = "__mlu_global__ void k(float* p) {\n";
  EXPECT_THAT(refusal(start + "  __bang_frobnicate(p, 1);\n}"),
              testing::AllOf(HasSubstr("bad.mlu:2:3: error"), HasSubstr("'__bang_frobnicate'")));
  EXPECT_THAT(refusal(start + "\n  asm volatile(\"sync; warp.shuffle %0;\" :: \"r\"(p));\n}"),
              HasSubstr("bad.mlu:3:3: error: unknown asm instruction 'warp.shuffle'"));
  EXPECT_THAT(refusal(start + "  __bang_relu((bfloat16_t*)p, (bfloat16_t*)p, 64);\n}"),
              HasSubstr("bad.mlu:2:3: error: mlu370 has no __bang_relu of bfloat16_t; it needs "
                        "__BANG_ARCH__ >= 500"));
  EXPECT_THAT(refusal(start + "  free(p);\n}"),
              HasSubstr("bad.mlu:2:3: error: device code calls the host function 'free'"));
  EXPECT_THAT(refusal("float scale;\n" + start + "  *p = scale;\n}"),
              HasSubstr("bad.mlu:3:8: error: device code uses the host variable 'scale'"));
  EXPECT_THAT(
      refusal(start + "}\nvoid f() {\n  k<<<cnrtDim3_t{},\n  cnrtFuncTypeBlock, 0>>>(missing);\n}"),
      HasSubstr("bad.mlu:5:27: error: use of undeclared identifier 'missing'"));
  EXPECT_THAT(refusal("\n__mlu_global__ int k() { return 1; }"),
              HasSubstr("bad.mlu:2: error: a kernel returns void"));
}

TEST_F(MluCompiler, RefusesAKernelThatDoesNotFit) {
  const std::string nested =
      "__nram__ char everywhere[300 << 10];\n"
      "template <int n> __mlu_func__ void use() { __nram__ char local[300 << 10]; "
      "__bang_write_zero(local, n); }\n"
      "__mlu_global__ void k() { use<1>(); use<2>(); everywhere[0] = 1; }\n";
  EXPECT_THAT(
      refusal(nested, "--bang-mlu-arch=mtp_270"),
      testing::AllOf(
          HasSubstr(
              "bad.mlu:3: error: the kernel 'k' needs 614400 bytes of NRAM, and mlu270 has 524288"),
          HasSubstr("'everywhere' has 307200 bytes"), HasSubstr("'local' has 307200 bytes")));
  EXPECT_THAT(refusal("__mlu_global__ void k() { __wram__ char w[(1 << 20) + 1]; w[0] = 0; }"),
              HasSubstr("bytes of WRAM, and mlu370 has 1048576"));
  EXPECT_THAT(refusal("__mlu_shared__ int s[2 << 20]; __mlu_global__ void k() { s[0] = 0; }"),
              HasSubstr("8388608 bytes of SRAM"));
  EXPECT_THAT(refusal("__nram__ char a[1 << 20]; extern \"C\" __mlu_global__ void f() { *a = 0; }"),
              testing::AllOf(HasSubstr("the kernel 'f'"), HasSubstr("'a' has 1048576 bytes")));
  succeeds(cc({"-c", scratch.write("fits.mlu", nested), "--bang-mlu-arch=mtp_372"}));
}

TEST_F(MluCompiler, RefusesABadCommandLine) {
  const std::map<Words, std::string> reasons{
      {{}, "no input file"},
      {{"absent.mlu"}, "absent.mlu"},
      {{"kernel.mlu", "--bang-mlu-arch=mtp_370"}, "no model of the architecture 'mtp_370'"},
      {{"kernel.mlu", "--bang-mlu-arc=mtp_372"}, "did you mean '--bang-mlu-arch'"},
      {{"kernel.mlu", "-o"}, "-o needs a value"},
      {{"-c", "kernel.mlu", "helper.mlu", "-o", "both.o"}, "-o names one file"},
      {{"-c", "helper.mlu", "-o", "./helper.mlu"}, "is also an input"},
      {{"kernel.mlu", "main.cpp", "-DOFFSET=0"}, "undefined symbol: helper(int)"}};
  for (const auto& [arguments, reason] : reasons) {
    const Output output = cc(arguments);
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.err, HasSubstr(reason));
  }
}

TEST(MluLaunchSyntax, KeepsLinesAndColumns) {
  EXPECT_EQ(
      cc::rewrite_launches("a::k<T<1>><<<f(x >> 1), // c\n  t, q>>>(g(')'), 1'0);"),
      "a::k<T<1>>                  \n         (g(')'), 1'0), presil_mlu_launch(f(x >> 1), t, q);");
  EXPECT_EQ(cc::rewrite_launches("#define L k<<<d, \\\n t, q>>>()\n"),
            "#define L k      \\\n        (), presil_mlu_launch(d, t, q)\n");
  EXPECT_EQ(cc::rewrite_launches("#define L(arguments) k<<<d, t, q>>> arguments"), std::nullopt);
}

TEST(MluLaunchSyntax, LeavesLookalikesAlone) {
  for (const std::string text :
       {"log(\"k<<<1>>>()\");", "// k<<<1>>>()\n/* k<<<1>>>() */", "R\"x(\" k<<<1>>>() )\")x\"",
        "friend S& operator<<<V<V<T>>>(S&);", "<<<<<<< HEAD\n>>>>>>> ()", "don't\nk<<<unclosed;"}) {
    EXPECT_EQ(cc::rewrite_launches(text), text);
  }
}

TEST_F(MluCompiler, TheExampleIsRightAndGainsFromItsPipeline) {
  succeeds(cc({source("host/mlu/examples/vector_add.mlu"), source("host/mlu/examples/main.cpp")}));
  const auto result = run({}, {scratch.path("a.out")});
  succeeds(result);
  EXPECT_LT(result.operations.at("pipelined").at("cycles"),
            result.operations.at("plain").at("cycles") * 3 / 4);
}

TEST(MluManual, ListsTheTablesBuiltins) {
  const Scratch scratch;
  const std::string page = read_file(source("docs/builtins.md"));
  const std::string copy = scratch.write("builtins.md", page);
  ASSERT_EQ(capture({{built("tools/describe_builtins"), "manual", copy}}).status, 0);
  EXPECT_TRUE(read_file(copy) == page) << "run ./dev build docs-builtins";
}

}  // namespace
}  // namespace presil::test
