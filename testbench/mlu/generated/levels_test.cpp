// A kernel's verdict is that of its source, at every level of optimisation.
//
// PRESIL_KERNEL_SEEDS=N tries N programs in the place of the usual one.
#include <fmt/format.h>

#include "testbench/mlu/generated/kernels.h"
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

constexpr int kernels_in_program = 27;

// The line in the kernel itself, which may be that of a call. The host's copy has none.
std::uint64_t line_in_kernel(const ReportedFinding& finding) {
  for (const ReportedFrame& frame : finding.stack) {
    if (frame.function.starts_with("kernel")) return frame.line;
  }
  return 0;
}

void expect_verdict(const test::Run& result, const generated::Kernel& kernel) {
  if (!kernel.fault) {
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.kinds(), testing::IsEmpty()) << result;
    EXPECT_EQ(result.out, kernel.output);
    return;
  }
  EXPECT_EQ(result.status, 66) << "line " << kernel.fault->line;
  ASSERT_FALSE(result.findings.empty()) << "line " << kernel.fault->line;
  for (const ReportedFinding& finding : result.findings) {
    EXPECT_EQ(finding.kind, kernel.fault->kind) << result;
    EXPECT_EQ(line_in_kernel(finding), kernel.fault->line) << result;
  }
}

class GeneratedKernels : public testing::TestWithParam<std::string> {};

TEST_P(GeneratedKernels, GetTheVerdictOfTheirSource) {
  const char* const seeds = std::getenv("PRESIL_KERNEL_SEEDS");
  for (int seed = 1; seed <= (seeds != nullptr ? std::stoi(seeds) : 1); ++seed) {
    const generated::Program program = generated::make_program(seed, kernels_in_program);
    const Scratch scratch;
    const std::string file = scratch.write("kernels.mlu", program.source);
    const Output built =
        presil({"cc", "-" + GetParam(), "-w", file, "-o", scratch.path("kernels")});
    ASSERT_EQ(built.status, 0) << built;
    for (std::size_t number = 0; number < program.kernels.size(); ++number) {
      SCOPED_TRACE(fmt::format("seed {}, kernel{}", seed, number));
      expect_verdict(run({}, {scratch.path("kernels"), std::to_string(number)}),
                     program.kernels[number]);
    }
    if (HasFailure()) {
      write_file("failed_kernels.mlu", program.source);
      FAIL() << "the program is in " << std::filesystem::absolute("failed_kernels.mlu");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GeneratedKernels, testing::Values("O0", "O1", "O2", "O3"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace presil::test
