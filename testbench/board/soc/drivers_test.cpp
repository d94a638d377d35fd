// Drivers on a board of the family "soc": correct ones get no finding, and each bug gets its own.
#include "testbench/board/soc/soc_case.h"

namespace presil::test {
namespace {

class CorrectSocDriver : public testing::TestWithParam<std::string> {};

TEST_P(CorrectSocDriver, GetsNoFinding) { EXPECT_TRUE(clean(run_soc_case({GetParam()}))); }

INSTANTIATE_TEST_SUITE_P(
    Case, CorrectSocDriver,
    testing::Values("waits_with_read", "waits_with_poll", "waits_with_select", "waits_with_epoll",
                    "waits_with_a_sleep", "waits_in_a_thread", "times_out_in_simulated_time",
                    "spins_on_memory", "syncs_with_ioctls", "fills_a_buffer_often",
                    "interrupts_while_masked", "through_dev_mem", "maps_at_the_physical_address",
                    "through_uio_maps", "maps_again_and_again", "shares_with_a_child",
                    "finds_devices_in_sysfs", "finds_a_device_by_its_address", "finds_nodes_in_dev",
                    "gets_the_kernels_errors", "design_features"),
    [](auto& info) { return info.param; });

struct Bug {
  std::string name;
  std::string finding;  // as it begins
  std::string words;
};

class SocDriverBug : public testing::TestWithParam<Bug> {};

TEST_P(SocDriverBug, IsNamedAtItsLine) {
  const Bug& bug = GetParam();
  const auto result = run_soc_case({bug.name});
  ASSERT_EQ(result.findings.size(), 1) << result;
  EXPECT_THAT(result.err, testing::StartsWith("presil: " + bug.finding + ": "));
  EXPECT_THAT(result.err, HasSubstr(bug.words));
  EXPECT_TRUE(blames_guilty_line(result, result.findings[0]));
  EXPECT_EQ(result.status, bug.finding.starts_with("error") ? 66 : 0);
}

INSTANTIATE_TEST_SUITE_P(
    Case, SocDriverBug,
    testing::Values(
        Bug{"no_sync_for_device", "error: missing-flush", "scaler.m_axi reads byte 12 of udmabuf0"},
        Bug{"dirty_output", "error: missing-flush", "writes over byte 4096 of udmabuf0"},
        Bug{"cleared_output", "error: missing-flush", "scaler.m_axi writes over bytes 4"},
        Bug{"no_sync_for_cpu", "error: missing-invalidate", "has never been synced for the CPU"},
        Bug{"spins_on_cached_memory", "error: missing-invalidate", "so this loop never ends"},
        Bug{"sync_in_wrong_direction", "error: missing-invalidate",
            "its direction was to the device"},
        Bug{"sync_of_wrong_range", "error: missing-invalidate", "covered bytes 0..4095 only"},
        Bug{"virtual_address", "error: bad-address", "the program's pointer to udmabuf0"},
        Bug{"dma_past_the_end", "error: out-of-bounds", "past the end of udmabuf0"},
        Bug{"dma_to_nowhere", "error: bad-address", "at 0x0, which is in no buffer"},
        Bug{"error_response", "error: bad-register", "scaler.s_axi+0x24 is answered with SLVERR"},
        Bug{"unaligned_access", "error: misaligned", "prober.apb+0x102 is not aligned"},
        Bug{"access_beside_a_device", "error: bad-address",
            "0xb0002000, where board bench has no device"},
        Bug{"maps_absent_memory", "error: bad-address", "is where board bench has nothing"},
        Bug{"waits_for_idle_device", "error: hang", "no register of scaler has been written"},
        Bug{"polls_idle_device", "error: hang", "this poll reads 0x0 at 0x4 of scaler"},
        Bug{"never_unmasks", "error: hang", "whose line is masked, though it is high"},
        Bug{"never_clears", "warning: protocol", "has never fallen"}),
    [](auto& info) { return info.param.name; });

TEST(SocDrivers, ASleepOnSettledDesignsPassesOnlySimulatedTime) {
  const auto result = run_soc_case({"sleeps_for_a_minute"});
  EXPECT_TRUE(clean(result));
  EXPECT_EQ(result.simulated_ns / 1'000'000, 60'000);
}

TEST(SocDrivers, AShortSyncIsAnErrorUnlessTheRestMayBeAPrefetch) {
  EXPECT_EQ(run_soc_case({"short_sync", "64"}).status, 66);
  const auto nearly = run_soc_case({"short_sync", "192"});
  EXPECT_EQ(nearly.status, 0);
  EXPECT_THAT(nearly.err, HasSubstr("harmless only if it ignores them"));
}

TEST(SocDrivers, BashUnmasksAnInterrupt) {
  const auto result = run_on_soc({"bash", "-ec", R"(
    for round in 1 2; do
      busybox devmem 0xB0000020 32 5
      sleep 0.001
      busybox devmem 0xB0000020 32 0
      printf '\1\0\0\0' > /dev/uio1
    done
    cat /sys/class/uio/uio1/event)"});
  EXPECT_EQ(result.out + result.err, "2\n");
}

TEST(SocDrivers, LineCoverageCountsTheDesignsLines) {
  const Scratch scratch;
  EXPECT_EQ(
      run_soc_case({"waits_with_read"}, {"--rtl-coverage", scratch.path("lines.info")}).status, 0);
  EXPECT_THAT(read_file(scratch.path("lines.info")),
              testing::ContainsRegex("scaler.sv\n(DA:[0-9,]+\n)*DA:[0-9]+,15000\n"));
}

TEST(SocDrivers, TheReportRepeatsAndCountsEachMastersBytes) {
  const auto result = run_soc_case({"waits_with_read"});
  EXPECT_THAT(result.report,
              HasSubstr(R"({"name":"scaler.m_axi","bytes_read":60000,"bytes_written":60000,)"));
  EXPECT_EQ(run_soc_case({"waits_with_read"}).report, result.report);
}

TEST(SocDrivers, AnAbsentNodeAndAnUntouchedBoardAreNoted) {
  EXPECT_THAT(run_soc_case({"opens_absent_node"}).err, HasSubstr("that board bench does not have"));
  EXPECT_EQ(run_on_soc({"true"}).err, "presil: note: no program opened a device of the board\n");
}

TEST(SocDrivers, AShellSetsAttributesAndRegisters) {
  const auto result = run_on_soc({"sh", "-ec", R"(
    cd /sys/class/u-dma-buf/udmabuf0
    echo 0x2000 > sync_size
    echo 1 > sync_for_device
    cat sync_size sync_owner /sys/class/uio/uio*/name
    busybox devmem 0xA0000014 32 9
    busybox devmem 0xA0000014)"});
  EXPECT_EQ(result.out, "8192\n1\nscaler\nprober\n0x00000009\n") << result;
  EXPECT_EQ(result.err, "");
}

TEST(SocDrivers, ASleepOfAnotherProcessClocksTheDesign) {
  const auto result = run_on_soc({"sh", "-ec", R"(
    set_register() { busybox devmem $((0xA0000000 + $1)) 32 $2; }
    set_register 0x08 0x70000000
    set_register 0x0C 0x70008000
    set_register 0x10 8192
    set_register 0x00 1
    busybox devmem 0xA0000004
    sleep 0.01
    busybox devmem 0xA0000004)"});
  EXPECT_EQ(result.out, "0x00000002\n0x00000001\n") << result;
}

TEST(SocDrivers, PythonWaitsWithAsyncio) {
  const auto result = run_on_soc({"/usr/bin/python3", "-c", R"(
import asyncio, mmap, os, pathlib
folder = pathlib.Path("/sys/class/u-dma-buf/udmabuf0")
physical = int((folder / "phys_addr").read_text(), 0)
uio = os.open("/dev/uio0", os.O_RDWR)
registers = memoryview(mmap.mmap(uio, 4096)).cast("I")
words = memoryview(mmap.mmap(os.open("/dev/udmabuf0", os.O_RDWR), 8192)).cast("I")
words[0], words[1] = 3, 4
(folder / "sync_for_device").write_text("1")
async def scale():
    done = asyncio.Event()
    asyncio.get_running_loop().add_reader(uio, done.set)
    for index, value in (2, physical), (3, physical + 4096), (4, 2), (5, 10), (0, 1):
        registers[index] = value
    await done.wait()
asyncio.run(scale())
(folder / "sync_for_cpu").write_text("1")
print(int.from_bytes(os.read(uio, 4), "little"), words[1024], words[1025]))"});
  EXPECT_EQ(result.out, "1 30 40\n") << result;
  EXPECT_EQ(result.err, "");
}

}  // namespace
}  // namespace presil::test
