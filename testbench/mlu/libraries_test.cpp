// What a kernel library such as mlu-ops needs beside cnrt: cnnl, cndev and the driver API.
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void expect_clean(const char* program, const char* name) {
  for (const char* check : {"on", "off"}) {
    const auto result = scenario(program, name, {"--check", check});
    EXPECT_EQ(result.out, "passed\n") << name << result;
    EXPECT_EQ(result.status, 0) << name << result;
    EXPECT_THAT(result.kinds(), IsEmpty()) << name << result;
  }
}

TEST(MluCnnl, KeepsDescriptorsAndRefusesWrongOnes) { expect_clean("libraries", "descriptors"); }

TEST(MluCnnl, FillsCopiesAndTransposesWithStrides) {
  for (const char* name : {"fills", "copies", "transpositions", "fill_time"}) {
    expect_clean("libraries", name);
  }
}

TEST(MluCnnl, RefusesATensorThatIsLargerThanItsBuffer) {
  const auto result = scenario("libraries", "fill_past_the_end");
  EXPECT_EQ(result.out, "passed\n") << result;
  EXPECT_THAT(result.kinds(), ElementsAre("out-of-bounds")) << result;
}

TEST(MluCnnl, CarriesUnwrittenElementsToTheirNewPlaces) {
  expect_clean("libraries", "transposed_written");
  EXPECT_THAT(scenario("libraries", "transposed_unwritten").kinds(), ElementsAre("uninitialized"));
}

TEST(MluCnnl, AComputationFailsEvenWithChecksOff) {
  for (const char* check : {"on", "off"}) {
    const auto result = scenario("libraries", "computation", {"--check", check});
    EXPECT_EQ(result.out, "passed\n") << result;
    EXPECT_EQ(result.status, 66) << result;
    ASSERT_THAT(result.kinds(), ElementsAre("unsupported")) << result;
    EXPECT_THAT(result.findings[0].message, HasSubstr("cnnlTransform_v2"));
    EXPECT_EQ(result.findings[0].stack.at(0).line, line_marked("libraries", "computes"));
  }
}

TEST(MluDriverApi, ReportsWhatIsNotModelled) {
  expect_clean("libraries", "all_clusters");
  for (const char* name : {"some_clusters", "reset"}) {
    const auto result = scenario("libraries", name);
    EXPECT_EQ(result.out, "passed\n") << result;
    EXPECT_THAT(result.kinds(), ElementsAre("unsupported")) << result;
  }
}

TEST(MluDriverApi, AllocatesConstantMemory) { expect_clean("libraries", "constant_memory"); }
TEST(MluCasts, TurnFixedPointIntoFloat) { expect_clean("libraries", "integer_casts"); }
TEST(MluCndev, DescribesTheCardAndItsUser) { expect_clean("libraries", "management"); }
TEST(MluCndev, AnswersForTheDriversModeFile) { expect_clean("libraries", "exclusive_mode"); }

TEST(MluAssembly, ALoadWithACacheHintIsAnAsyncCopy) {
  expect_clean("modern", "assembly_load");
  EXPECT_THAT(scenario("modern", "assembly_load_without_sync").kinds(),
              testing::Contains("stream-race"));
}

TEST(MluHeaders, EachCompilesAloneAsC) {
  const Scratch scratch;
  for (const std::string name : {"cnnl.h", "cndev.h", "cnpapi.h", "cn_api.h"}) {
    const Output made = presil({"cc", scratch.write("alone.c", "#include <" + name + ">\n"),
                                "-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"});
    EXPECT_EQ(made.status, 0) << name << made;
  }
}

}  // namespace
}  // namespace presil::test
