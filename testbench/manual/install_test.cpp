// The Debian package, and find_package(presil).
#include <fmt/core.h>

#include "testbench/manual/installation.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Installation, NeedsNothingOfTheCheckout) {
  const std::string needs = must(
      "find \"$0\" -type l -printf '%l\\n' -xtype l -printf 'broken: %p\\n' -o -type f -exec sh -c "
      "'readelf -d \"$@\" 2> /dev/null; grep -I -h \"\" \"$@\"; true' - {} +");
  EXPECT_THAT(needs, HasSubstr("(NEEDED)"));
  for (const std::string& word : {source(""), built(""), std::string("broken: ")}) {
    EXPECT_EQ(needs.find(word), std::string::npos) << word;
  }
  EXPECT_EQ(must("presil --home"), home + "\n");
  EXPECT_EQ(must("ls \"$0/bin\""), "presil\n");
}

TEST_F(Installation, ThePackageHoldsTheSameAndNamesWhatItNeeds) {
  must("cpack --config '" + built("CPackConfig.cmake") + "' -B .");
  const std::string package = "presil_" PRESIL_VERSION "_amd64.deb";
  EXPECT_THAT(must("dpkg-deb --field " + package + " Depends"),
              AllOf(HasSubstr("clang-19"), HasSubstr("verilator"), HasSubstr("libsystemc")));
  EXPECT_EQ(must("dpkg-deb --extract " + package + " root && diff -r root/usr \"$0\""), "");
  EXPECT_EQ(must("find root ! -type l \\( -perm /022 -o ! -perm -004 \\)"), "");
  must("root/usr/bin/presil run --board v2 --engine lockstep -- ./sines-v2");
}

TEST_F(Installation, TheModelsLinkIntoAUsersScMainWithEitherCompilerAndStandard) {
  // Each of the two homes, compilers and standards meets each of the others.
  const std::string build_folder = built("cmake");
  const std::string installed = home + "/cmake";
  int number = 0;
  for (const auto& [package, compiler, standard] : {std::tuple(installed, "g++", "17"),
                                                    {installed, "clang++-19", "20"},
                                                    {build_folder, "g++", "20"},
                                                    {build_folder, "clang++-19", "17"}}) {
    const std::string out = "out" + std::to_string(++number);
    must(
        fmt::format("cmake -S systemc -B {0} -Dpresil_DIR='{1}' -DCMAKE_CXX_COMPILER={2} "
                    "-DCMAKE_CXX_STANDARD={3} -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wpedantic -Werror' "
                    "&& cmake --build {0}",
                    out, package, compiler, standard));
    // 1, 2, -0.5 and the largest fp16.
    EXPECT_THAT(must(out + "/platform"), HasSubstr("output = 7bffb80040003c00")) << out;
  }
}

TEST_F(Installation, AUsersProjectBuildsKernelsAndItsTestsFailOnFindings) {
  save("own/parts/CMakeLists.txt", R"(
find_package(presil 0.1 REQUIRED)
presil_add_mlu_library(parts SHARED part.mlu ARCH mtp_270 FLAGS "-DNAME=\"a b\"")
target_compile_definitions(parts PUBLIC COUNT=64)
target_compile_options(parts PRIVATE -DVALUE=1 -Werror -Wno-maybe-uninitialized
                       $<$<COMPILE_LANGUAGE:CUDA>:--bad>)
set_target_properties(parts PROPERTIES CXX_STANDARD 20)
)");
  save("own/parts/part.mlu", R"(
#include "../../try_kernel.h"
#include "size.h"
static_assert(__cplusplus >= 202002L);
__mlu_global__ void fill(float* data) {
#ifdef __BANG_ARCH__
  printf("%s on %d\n", NAME, __BANG_ARCH__);
#endif
  data[COUNT * size] = VALUE;
}
void start() { launch(fill); }
)");
  save("own/parts/size.h", "constexpr int size = 1;");
  save("own/main.cpp", "#include <cnrt.h>\nvoid start();\nint main() { start(); }");
  save("own/CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.10)
project(own CXX)
find_package(presil REQUIRED)
enable_testing()
add_subdirectory(parts)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE parts)
presil_add_test(NAME kernel COMMAND app)
add_executable(faulty ../missing_flush.cpp)
target_link_libraries(faulty presil::paddle_mobile_kd)
presil_add_test(NAME faulty BOARD board.toml COMMAND faulty)
presil_add_test(NAME unchecked BOARD kd OPTIONS --check off COMMAND faulty)
)");
  must("presil boards kd > own/board.toml && cmake -S own -B out && cmake --build out");
  EXPECT_THAT(must("ctest --test-dir out -V -E faulty"), HasSubstr("a b on 270"));
  const Output faulty = sh("ctest --test-dir out -V -R faulty");
  EXPECT_NE(faulty.status, 0);
  EXPECT_THAT(faulty.out, HasSubstr("error: missing-flush"));

  save("own/parts/size.h", "constexpr int size = 16;");
  EXPECT_THAT(sh("cmake --build out && ctest --test-dir out -V -R kernel").out,
              AllOf(HasSubstr("error: out-of-bounds"), Not(HasSubstr("100% tests passed"))));
}

}  // namespace
}  // namespace presil::test
