// cnrt, called directly. With no kernel in the program, the chip is mlu370.
#include <cn_api.h>
#include <cnrt.h>
#include <presil_findings.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "sim/mlu/runtime/chip_file.h"
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

// These tests misuse cnrt on purpose, and its findings would make this process exit with 66.
[[maybe_unused]] const int keeps_status = on_exit(
    [](int status, void*) {
      std::fflush(nullptr);
      if (status == 0 && presil_mlu_error_count() != 0) execlp("true", "true", nullptr);
    },
    nullptr);

int attribute(cnrtDeviceAttr_t which) {
  int value = -1;
  EXPECT_EQ(cnrtDeviceGetAttribute(&value, which, 0), cnrtSuccess);
  return value;
}

TEST(Cnrt, TheChipsHaveTheirPublishedSizes) {
  using Row = std::tuple<std::string, int, int, std::uint64_t, std::uint64_t, std::uint64_t>;
  std::vector<Row> rows;
  for (const mlu::Chip& chip : mlu::builtin_chips()) {
    rows.emplace_back(chip.name, chip.arch, chip.clusters, chip.nram_bytes, chip.wram_bytes,
                      chip.sram_bytes);
  }
  EXPECT_THAT(rows, testing::ElementsAre(Row{"mlu220", 220, 1, 524288, 524288, 2097152},
                                         Row{"mlu270", 270, 4, 524288, 1048576, 2097152},
                                         Row{"mlu290", 290, 16, 524288, 524288, 2097152},
                                         Row{"mlu370", 372, 8, 786432, 1048576, 4194304},
                                         Row{"mlu590", 592, 12, 524288, 524288, 2097152}));
}

TEST(Cnrt, DescribesItsDevice) {
  unsigned count = 0;
  EXPECT_EQ(cnrtGetDeviceCount(&count), cnrtSuccess);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(attribute(cnrtAttrClusterCount), 8);
  EXPECT_EQ(attribute(cnrtAttrMcorePerCluster), 4);
  EXPECT_EQ(attribute(cnrtAttrIpuClockRate), 1000000);
  EXPECT_EQ(attribute(cnrtAttrTotalMemSize), 24 << 10);
  cnrtDeviceProp_t properties;
  EXPECT_EQ(cnrtGetDeviceProperties(&properties, 0), cnrtSuccess);
  EXPECT_STREQ(properties.name, "MLU370");

  CNcontext context = nullptr;
  CNctxConfigParam limit{};
  EXPECT_EQ(cnCtxGetCurrent(&context), CN_SUCCESS);
  EXPECT_EQ(cnGetCtxConfigParam(context, CN_CTX_CONFIG_UNION_LIMIT, &limit), CN_SUCCESS);
  EXPECT_EQ(limit.unionLimit, CN_KERNEL_CLASS_UNION8);
}

// The numbers are those of cnrt 6.14.
TEST(Cnrt, ResultsHaveTheVendorsValues) {
  const std::map<int, std::string> names{
      {1, "cnrtErrorNotReady"},          {100006, "cnrtErrorArgsInvalid"},
      {100132, "cnrtErrorKernelTrap"},   {101315, "cnrtErrorNoModule"},
      {632014, "cnrtErrorBusy"},         {632015, "cnrtErrorCndrvFuncCall"},
      {632100, "cnrtErrorInvalidSymbol"}};
  for (const auto& [value, name] : names) {
    EXPECT_EQ(cnrtGetErrorName(static_cast<cnrtRet_t>(value)), name);
  }
}

TEST(Cnrt, GivesEitherSizeOfMemoryAlone) {
  std::size_t left = 0;
  std::size_t total = 0;
  EXPECT_EQ(cnrtMemGetInfo(&left, nullptr), cnrtSuccess);
  EXPECT_EQ(cnrtMemGetInfo(nullptr, &total), cnrtSuccess);
  EXPECT_GT(left, std::size_t{23} << 30);
  EXPECT_EQ(total, std::size_t{24} << 30);
}

TEST(Cnrt, ALoopThatAsksForTheElapsedTimeEnds) {
  cnrtNotifier_t start = nullptr;
  cnrtNotifier_t end = nullptr;
  void* device = nullptr;
  ASSERT_EQ(cnrtMalloc(&device, 4096), cnrtSuccess);
  ASSERT_EQ(cnrtNotifierCreate(&start), cnrtSuccess);
  ASSERT_EQ(cnrtNotifierCreate(&end), cnrtSuccess);
  cnrtPlaceNotifier(start, nullptr);
  cnrtMemsetAsync(device, 0, 4096, nullptr);
  cnrtPlaceNotifier(end, nullptr);
  float time = 0;
  int refusals = 0;
  while (refusals < 100 && cnrtNotifierDuration(start, end, &time) == cnrtErrorBusy) ++refusals;
  EXPECT_GT(refusals, 0);
  EXPECT_GT(time, 0);
  const std::uint64_t errors = presil_mlu_error_count();
  EXPECT_EQ(cnrtFree(device), cnrtSuccess);
  EXPECT_EQ(presil_mlu_error_count(), errors);
  cnrtGetLastError();
}

TEST(Cnrt, CountsItsErrorsForATestInTheSameProcess) {
  const std::uint64_t before = presil_mlu_error_count();
  int on_the_stack = 0;
  for (std::uint64_t repeats = 1; repeats <= 2; ++repeats) {
    cnrtFree(&on_the_stack);
    EXPECT_EQ(presil_mlu_error_count(), before + repeats);
  }
  EXPECT_THAT(presil_mlu_last_error(), testing::StartsWith("bad-address: the pointer given to"));
  cnrtGetLastError();
}

TEST(Cnrt, KeepsEachThreadsLastError) {
  int value = 0;
  EXPECT_EQ(cnrtDeviceGetAttribute(&value, cnrtDeviceAttr_t{}, 0), cnrtErrorNoAttribute);
  EXPECT_EQ(cnrtDeviceGetAttribute(nullptr, cnrtAttrClusterCount, 0), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtSetDevice(1), cnrtErrorDeviceInvalid);
  EXPECT_EQ(cnrtSetDevice(0), cnrtSuccess);
  std::jthread([] { EXPECT_EQ(cnrtGetLastError(), cnrtSuccess); }).join();
  EXPECT_EQ(cnrtPeekAtLastError(), cnrtErrorDeviceInvalid);
  EXPECT_STREQ(cnrtGetErrorName(cnrtGetLastError()), "cnrtErrorDeviceInvalid");
  EXPECT_EQ(cnrtGetLastError(), cnrtSuccess);
}

TEST(Cnrt, CopiesAndFills) {
  std::array<char, 100> in{};
  std::array<char, 100> out{};
  std::iota(in.begin(), in.end(), 1);
  char* device = nullptr;
  ASSERT_EQ(cnrtMalloc(reinterpret_cast<void**>(&device), 200), cnrtSuccess);
  EXPECT_EQ(cnrtMemcpy(device, in.data(), 100, CNRT_MEM_TRANS_DIR_HOST2DEV), cnrtSuccess);
  EXPECT_EQ(cnrtMemcpyAsync(device + 100, device, 100, nullptr, cnrtMemcpyDevToDev), cnrtSuccess);
  EXPECT_EQ(cnrtMemset(device + 198, 0x17f, 2), cnrtSuccess);
  EXPECT_EQ(cnrtMemcpy(out.data(), device + 100, 100, cnrtMemcpyNoDirection), cnrtSuccess);
  in[98] = in[99] = 0x7f;
  EXPECT_EQ(out, in);

  EXPECT_EQ(cnrtMemcpy(device + 101, in.data(), 100, cnrtMemcpyHostToDev), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpy(device, in.data(), 1, cnrtMemcpyDevToHost), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpy(out.data(), in.data(), 1, cnrtMemcpyHostToDev), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpy(device, nullptr, 1, cnrtMemcpyHostToDev), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpy(device, in.data(), 1, static_cast<cnrtMemTransDir_t>(7)),
            cnrtErrorMemcpyDirectionInvalid);
  EXPECT_EQ(cnrtMemset(device, 0, SIZE_MAX), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtFree(device + 1), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtFree(device), cnrtSuccess);
  EXPECT_EQ(cnrtFree(device), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMemcpy(out.data(), device, 1, cnrtMemcpyDevToHost), cnrtErrorArgsInvalid);
}

TEST(Cnrt, GdramHasItsTrueSize) {
  std::size_t left = 0;
  std::size_t total = 0;
  void* all = nullptr;
  void* more = nullptr;
  ASSERT_EQ(cnrtMemGetInfo(&left, &total), cnrtSuccess);
  EXPECT_EQ(total, std::size_t{24} << 30);
  EXPECT_EQ(cnrtMalloc(&more, 0), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtMalloc(&more, SIZE_MAX), cnrtErrorNoMem);
  // More in all than the address space has, so slots must be used again.
  for (int i = 0; i < 300; ++i) {
    ASSERT_EQ(cnrtMalloc(&all, left), cnrtSuccess);
    ASSERT_EQ(cnrtMemset(static_cast<char*>(all) + left - 1, 1, 1), cnrtSuccess);
    if (i == 0) EXPECT_EQ(cnrtMalloc(&more, 1), cnrtErrorNoMem);
    ASSERT_EQ(cnrtFree(all), cnrtSuccess);
  }
}

TEST(Cnrt, KnowsWhatAPointerIs) {
  void* device = nullptr;
  void* host = nullptr;
  ASSERT_EQ(cnrtMalloc(&device, 10), cnrtSuccess);
  ASSERT_EQ(cnrtHostMalloc(&host, 20), cnrtSuccess);
  for (const auto& [pointer, type] : {std::pair{device, cnrtMemTypeDevice},
                                      {host, cnrtMemTypeHost},
                                      {static_cast<void*>(&host), cnrtMemTypeUnregistered}}) {
    cnrtPointerAttributes_t attributes;
    EXPECT_EQ(cnrtPointerGetAttributes(&attributes, pointer), cnrtSuccess);
    EXPECT_EQ(attributes.type, type);
  }
  EXPECT_EQ(cnrtFreeHost(device), cnrtErrorArgsInvalid);
  EXPECT_EQ(cnrtFreeHost(host), cnrtSuccess);
  EXPECT_EQ(cnrtFree(device), cnrtSuccess);
}

TEST(Cnrt, NotifiersMeasureSimulatedTimeAndHandlesExpire) {
  cnrtQueue_t queue = nullptr;
  cnrtNotifier_t start = nullptr;
  cnrtNotifier_t end = nullptr;
  void* device = nullptr;
  std::vector<char> data(3'200'000);
  float time = 0;
  ASSERT_EQ(cnrtQueueCreate(&queue), cnrtSuccess);
  ASSERT_EQ(cnrtNotifierCreate(&start), cnrtSuccess);
  ASSERT_EQ(cnrtNotifierCreate(&end), cnrtSuccess);
  ASSERT_EQ(cnrtMalloc(&device, data.size()), cnrtSuccess);
  EXPECT_EQ(cnrtPlaceNotifier(start, queue), cnrtSuccess);
  EXPECT_EQ(cnrtNotifierDuration(start, end, &time), cnrtErrorCndrvFuncCall);
  EXPECT_EQ(cnrtMemcpyAsync(device, data.data(), data.size(), queue, cnrtMemcpyHostToDev),
            cnrtSuccess);
  EXPECT_EQ(cnrtPlaceNotifier(end, queue), cnrtSuccess);
  EXPECT_EQ(cnrtNotifierDuration(start, end, &time), cnrtErrorBusy);
  EXPECT_EQ(cnrtNotifierElapsedTime(start, end, &time), cnrtErrorBusy);
  EXPECT_EQ(cnrtWaitNotifier(end), cnrtSuccess);
  EXPECT_EQ(cnrtNotifierDuration(start, end, &time), cnrtSuccess);
  EXPECT_FLOAT_EQ(time, 5 + 100);  // 5 us, and 3.2 MB at 32 GB/s
  EXPECT_EQ(cnrtNotifierElapsedTime(start, end, &time), cnrtSuccess);
  EXPECT_FLOAT_EQ(time, 0.105);

  EXPECT_EQ(cnrtFree(device), cnrtSuccess);
  EXPECT_EQ(cnrtQueueDestroy(queue), cnrtSuccess);
  EXPECT_EQ(cnrtNotifierDestroy(end), cnrtSuccess);
  EXPECT_EQ(cnrtQueueSync(queue), cnrtErrorInvalidResourceHandle);
  EXPECT_EQ(cnrtPlaceNotifier(end, nullptr), cnrtErrorInvalidResourceHandle);
}

TEST(MluDriverApi, DescribesTheChip) {
  CNdev device = 9;
  CNcontext context = nullptr;
  ASSERT_EQ(cnCtxGetDevice(&device), CN_SUCCESS);
  ASSERT_EQ(cnSharedContextAcquire(&context, device), CN_SUCCESS);
  const auto attribute = [&](CNdevice_attribute which) {
    int value = -1;
    EXPECT_EQ(cnDeviceGetAttribute(&value, which, device), CN_SUCCESS);
    return value;
  };
  EXPECT_EQ(attribute(CN_DEVICE_ATTRIBUTE_MLU_ISA_VERSION), 372);
  EXPECT_EQ(attribute(CN_DEVICE_ATTRIBUTE_NRAM_SIZE_PER_CORE), 786432);
  EXPECT_EQ(attribute(CN_DEVICE_ATTRIBUTE_MAX_SHARED_RAM_SIZE_PER_CLUSTER), 4194304);
  EXPECT_NEAR(2e-6 / 8 * attribute(CN_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                  attribute(CN_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
              307.2, 0.01);
  int jobs = 0;
  EXPECT_EQ(cnGetCtxMaxParallelUnionTasks(context, CN_KERNEL_CLASS_UNION2, &jobs), CN_SUCCESS);
  EXPECT_EQ(jobs, 4);
  std::array<char, 4> name{};
  EXPECT_EQ(cnDeviceGetName(name.data(), name.size(), device), CN_SUCCESS);
  EXPECT_STREQ(name.data(), "MLU");
  EXPECT_EQ(cnDeviceGet(&device, 1), CN_ERROR_INVALID_VALUE);
}

}  // namespace
}  // namespace presil::test
