// The accelerator in a user's own simulation, with a protocol checker on each socket.
#include "models/fpga/accelerator.h"
#include "models/soc/router.h"
#include "testbench/models/fpga/expected.h"
#include "testbench/models/fpga/user_memory.h"
#include "testbench/support/run.h"

namespace presil::test {
namespace {

using namespace fpga;
using namespace fpga::stimulus;
using namespace tlm;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const Function add{Mode::add_fp16, Activation::none, 0, 0x3C00, 0x3C00};
const Function copy{Mode::fp16_to_fp16};
constexpr std::size_t max_elements = 6000;
constexpr std::uint64_t bus_error_bit = 1ULL << 32;

// A CPU, the accelerator and memory.
struct System {
  System(TlmBench& bench, Habits habits, const std::string& board = "v2",
         const std::string& prefix = "")
      : interface(board == "v2-int8" ? Interface::v2_int8 : Interface::v2),
        cpu((prefix + "cpu").c_str()),
        accelerator((prefix + "accelerator").c_str(), board),
        memory((prefix + "memory").c_str(), round_up(memory_for(max_elements), page_bytes),
               habits) {
    bench.connect((prefix + "on_registers").c_str(), cpu.socket, accelerator.registers);
    bench.connect((prefix + "on_memory").c_str(), accelerator.memory, memory.socket);
    accelerator.irq.bind(irq);
  }

  static Transaction writing(std::uint64_t offset, std::uint64_t value) {
    const auto bytes = std::bit_cast<std::array<unsigned char, 8>>(value);
    return {TLM_WRITE_COMMAND, offset, Bytes(bytes.begin(), bytes.end())};
  }

  std::uint64_t read(std::uint32_t offset) {
    Transaction transaction(TLM_READ_COMMAND, offset, Bytes(8));
    EXPECT_EQ(cpu.send(transaction), TLM_OK_RESPONSE);
    std::uint64_t value = 0;
    std::memcpy(&value, transaction.data.data(), 8);
    return value;
  }

  // Gives the time of the command.
  sc_time start(const Job& job) {
    sc_time time;
    for (const RegisterWrite& write : writes_of(job, interface)) {
      time = sc_time_stamp() + cpu.ahead;
      EXPECT_EQ(cpu.send(writing(write.offset, write.value)), TLM_OK_RESPONSE);
    }
    return time;
  }

  // Gives the time from the command to the interrupt, and clears that.
  sc_time run(const Job& job) {
    const sc_time commanded = start(job);
    return finish(job) - commanded;
  }

  sc_time finish(const Job& job) {
    if (!irq.read()) sc_core::wait(irq.posedge_event());
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a wait changes the original
    const sc_time raised = sc_time_stamp();
    cpu.ahead = {};
    EXPECT_EQ(read(interrupt_register), job.interrupt());
    cpu.synchronize();
    EXPECT_FALSE(irq.read());
    return raised;
  }

  oracle::Expected fill_inputs(Random& random, const Job& job) {
    for (const std::uint64_t address : {job.x, job.y}) {
      fill_random(random, info(job.function.mode).input,
                  std::as_writable_bytes(std::span(memory.at(address), job.in_bytes())));
    }
    return oracle::expected_of(job, std::as_bytes(std::span(memory.bytes)));
  }

  bool has(const oracle::Expected& expected) {
    return std::memcmp(memory.bytes.data(), expected.memory.data(), memory.bytes.size()) == 0 &&
           read(scale_offset) == expected.scale && (read(status_register) & bus_error_bit) == 0;
  }

  Interface interface;
  Initiator cpu;
  Accelerator accelerator;
  UserMemory memory;
  sc_core::sc_signal<bool> irq;
};

// In a kernel of its own.
sc_time time_of(const Job& job, Habits habits) {
  TlmBench bench;
  System system(bench, habits);
  sc_time taken;
  bench.run([&] { taken = system.run(job); });
  return taken;
}

auto one_report(const std::string& kind, const std::string& words) {
  return ElementsAre(AllOf(StartsWith("presil/" + kind + ": accelerator: "), HasSubstr(words)));
}

class Module : public testing::Test, public TlmBench {};
class OnMemory : public testing::TestWithParam<std::tuple<Dmi, bool, std::string>>,
                 public TlmBench {};

TEST_P(OnMemory, RandomOperationsGiveTheOraclesBytesAndWriteOnlyTheRows) {
  const auto& [dmi, waits, board] = GetParam();
  System system(*this, {.dmi = dmi, .waits = waits}, board);
  run([&] {
    Random random(11);
    for (int n = 0; n < 80; ++n) {
      Job job = random_job(random, system.interface, 1, max_elements);
      job.restarts_scale = true;
      if (job.function.activation > Activation::leaky_relu) continue;
      const oracle::Expected expected = system.fill_inputs(random, job);
      system.run(job);
      ASSERT_TRUE(system.has(expected)) << job;

      std::vector<bool>& written = system.memory.written;
      const std::size_t size = size_of(info(job.function.mode).output);
      const std::size_t all = std::count(written.begin(), written.end(), true);
      if (dmi == Dmi::none || dmi == Dmi::read_only) {
        ASSERT_EQ(all, job.rows.width * job.rows.count * size) << job;
      }
      for (std::size_t row = 0; row < job.rows.count; ++row) {
        const auto first = std::ptrdiff_t(job.out - memory_base + row * job.rows.pitch * size);
        std::fill_n(written.begin() + first, job.rows.width * size, false);
      }
      ASSERT_EQ(std::count(written.begin(), written.end(), true), 0) << job;
    }
  });
  EXPECT_EQ(system.memory.bursts == 0, dmi == Dmi::whole || dmi == Dmi::one_at_a_time);
  EXPECT_THAT(reports, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Accelerator, OnMemory,
                         testing::Combine(testing::Values(Dmi::whole, Dmi::none, Dmi::pages,
                                                          Dmi::read_only, Dmi::one_at_a_time),
                                          testing::Bool(), testing::Values("v2", "v2-int8")));

TEST_F(Module, DmiMayBeTakenBackInMidOperation) {
  System system(*this, {});
  run([&] {
    Random random(3);
    const Job job = flat_job(add, max_elements);
    for (const Dmi then : {Dmi::whole, Dmi::none, Dmi::pages}) {
      system.memory.habits.dmi = Dmi::whole;
      const oracle::Expected expected = system.fill_inputs(random, job);
      system.start(job);
      system.cpu.synchronize();
      sc_core::wait(ns(1000));
      ASSERT_FALSE(system.irq.read());
      system.memory.habits.dmi = then;
      system.memory.move();
      system.memory.before_burst = [&] { system.memory.move(); };
      system.finish(job);
      EXPECT_TRUE(system.has(expected));
    }
  });
}

// 12,000 bytes are 750 beats of 5 ns, and an add reads twice as many.
TEST(ModuleTime, FollowsTheMemorysLatencyWithOrWithoutDmi) {
  const Job job = flat_job(add, max_elements);
  const sc_time usual = time_of(job, {});
  EXPECT_NEAR(usual / ns(5), 1500 + 2 * 40, 100);
  const sc_time slow = time_of(job, {.latency_ns = 5000});
  EXPECT_GT(slow, 6 * ns(5000));  // 47 bursts of each operand, 8 at a time
  for (const Dmi dmi : {Dmi::none, Dmi::pages, Dmi::read_only}) {
    EXPECT_EQ(time_of(job, {.dmi = dmi}), usual);
    EXPECT_EQ(time_of(job, {.dmi = dmi, .latency_ns = 5000}), slow);
  }
  EXPECT_EQ(time_of(job, {.dmi = Dmi::none, .latency_ns = 0}), time_of(job, {.latency_ns = 5}));
}

// 200 ns are 40 cycles, a latency is at least one, and an operation has two latencies.
TEST(ModuleTime, AGrantWithNoLatencyCountsAsOneCycle) {
  const Job job = flat_job(copy, max_elements);
  EXPECT_EQ(time_of(job, {.dmi = Dmi::none}) - time_of(job, {.grants_have_latency = false}),
            2 * (40 - 1) * ns(5));
}

TEST(ModuleTime, MemoryThatServesOneBurstAtATimeSetsThePace) {
  const Job job = flat_job(add, 4096);
  const sc_time all_bursts = 3 * 32 * ns(200);
  EXPECT_EQ(time_of(job, {.dmi = Dmi::none, .waits = true}), all_bursts);
  EXPECT_EQ(time_of(job, {.dmi = Dmi::none, .queues = true}), all_bursts);
}

TEST(ModuleTime, IsTheSameAtAnyResolution) {
  const Job job = flat_job(copy, 1000);
  const double usual_ns = time_of(job, {}).to_seconds() * 1e9;
  for (const double resolution_ns : {1e-6, 1.0, 100.0}) {
    for (const Dmi dmi : {Dmi::whole, Dmi::none}) {
      TlmBench bench;
      System system(bench, {.dmi = dmi});
      sc_core::sc_set_time_resolution(resolution_ns, sc_core::SC_NS);
      bench.run([&] {
        const double taken_ns = system.run(job).to_seconds() * 1e9;
        EXPECT_NEAR(taken_ns, usual_ns + resolution_ns / 2, resolution_ns / 2 + 1e-6);
      });
    }
  }
}

TEST(ModuleTime, ADecoupledCpuSeesEverythingAtItsOwnTime) {
  const Job job = flat_job(copy, 1000);
  const sc_time taken = time_of(job, {});
  for (const Dmi dmi : {Dmi::whole, Dmi::none}) {
    TlmBench bench;
    System system(bench, {.dmi = dmi});
    bench.run([&] {
      Initiator& cpu = system.cpu;
      cpu.ahead = ns(50'000);
      const sc_time end = system.start(job) + taken;
      EXPECT_EQ(sc_time_stamp(), ns(0));
      EXPECT_EQ(cpu.ahead, ns(50'000) + double(writes_of(job, Interface::v2).size()) * ns(100));
      cpu.ahead = end - ns(1);
      EXPECT_EQ(system.read(interrupt_register), 0);
      cpu.ahead = end - sc_time_stamp();
      EXPECT_EQ(system.read(status_register), 1);
      sc_core::wait(sc_core::SC_ZERO_TIME);
      EXPECT_TRUE(system.irq.read());

      cpu.ahead = ns(700);
      EXPECT_EQ(system.read(interrupt_register), job.interrupt());
      sc_core::wait(system.irq.negedge_event());
      EXPECT_EQ(sc_time_stamp(), end + ns(700));
    });
  }
}

TEST_F(Module, PollingWithNoWaitOfItsOwnSeesTheEnd) {
  System system(*this, {.dmi = Dmi::none, .waits = true});
  run([&] {
    const Job job = flat_job(copy, 1024);
    const sc_time commanded = system.start(job);
    while (system.read(interrupt_register) == 0) continue;
    EXPECT_EQ(sc_time_stamp() + system.cpu.ahead - commanded, 16 * ns(200) + ns(100));
  });
}

TEST_F(Module, TheInterruptIsALevelUntilEachBitIsRead) {
  System system(*this, {});
  run([&] {
    system.start(flat_job(copy, 1000));
    system.start(flat_job(add, 1000));
    system.cpu.ahead += ns(100'000);
    system.cpu.synchronize();
    system.cpu.send({TLM_READ_COMMAND, 4, Bytes(4)});
    system.cpu.synchronize();
    EXPECT_TRUE(system.irq.read());
    EXPECT_EQ(system.read(interrupt_register), 2 + 8);
    system.cpu.synchronize();
    EXPECT_FALSE(system.irq.read());
  });
  EXPECT_THAT(reports, IsEmpty());
}

TEST_F(Module, ABadAccessGetsItsErrorResponseAndHasNoEffect) {
  System system(*this, {});
  run([&] {
    Initiator& cpu = system.cpu;
    const auto write = [&](std::uint64_t address, std::size_t bytes) {
      return cpu.send({TLM_WRITE_COMMAND, address, Bytes(bytes, 1)});
    };
    EXPECT_EQ(write(0x1000, 8), TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_EQ(write(0x1'0000'0408, 8), TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_EQ(write(0x408, 16), TLM_BURST_ERROR_RESPONSE);
    EXPECT_EQ(write(0x40C, 8), TLM_BURST_ERROR_RESPONSE);
    Transaction stream = System::writing(0x408, 1);
    stream.set_streaming_width(4);
    EXPECT_EQ(cpu.send(stream), TLM_BURST_ERROR_RESPONSE);
    Transaction masked = System::writing(0x408, 1);
    masked.enable({0xFF, 0});
    EXPECT_EQ(cpu.send(masked), TLM_BYTE_ENABLE_ERROR_RESPONSE);
    EXPECT_EQ(cpu.send({TLM_IGNORE_COMMAND, 0x408, Bytes(8, 1)}), TLM_OK_RESPONSE);
    Transaction empty = System::writing(0x408, 1);
    empty.set_data_length(0);
    EXPECT_EQ(cpu.send(empty), TLM_BURST_ERROR_RESPONSE);
    EXPECT_THAT(std::exchange(violations, {}), ElementsAre("on_registers: the length is not 0"));
    EXPECT_EQ(system.read(0x408), 0);
    EXPECT_THAT(reports, IsEmpty());

    EXPECT_EQ(write(0x420, 8), TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_THAT(std::exchange(reports, {}), one_report("bad-register", "offset 0x420"));
    EXPECT_EQ(write(interrupt_register, 8), TLM_COMMAND_ERROR_RESPONSE);
    EXPECT_THAT(std::exchange(reports, {}), one_report("bad-register", "read-only"));
    EXPECT_EQ(write(0x408, 4), TLM_OK_RESPONSE);
    EXPECT_EQ(write(0x40E, 2), TLM_OK_RESPONSE);
    EXPECT_THAT(std::exchange(reports, {}), one_report("bad-register", "a 32-bit write"));
    EXPECT_EQ(system.read(0x408), 0x0101'0000'0101'0101);
  });
}

TEST_F(Module, ABadCommandIsReportedAndTheSimulationGoesOn) {
  System system(*this, {});
  run([&] {
    system.cpu.send(System::writing(0x400, 9));
    EXPECT_THAT(std::exchange(reports, {}), one_report("bad-register", "CONVERT_CMD.mode"));
    system.cpu.send(System::writing(0x600, 0));
    EXPECT_THAT(std::exchange(reports, {}), one_report("unsupported", "the resize engine"));
    sc_core::wait(ns(100'000));
    EXPECT_FALSE(system.irq.read());
    Random random(1);
    const Job job = flat_job(add, 100);
    const oracle::Expected expected = system.fill_inputs(random, job);
    system.run(job);
    EXPECT_TRUE(system.has(expected));
  });
}

TEST_F(Module, AWriteToARunningEngineIsReportedAndWaitsForIt) {
  System system(*this, {});
  run([&] {
    const Job job = flat_job(copy, max_elements);
    system.start(job);
    EXPECT_EQ(system.cpu.send(System::writing(0x418, 1)), TLM_OK_RESPONSE);
    EXPECT_THAT(reports, one_report("busy", "CONVERT_LENGTH"));
    EXPECT_EQ(system.read(interrupt_register), job.interrupt());
    EXPECT_EQ(system.read(0x418), 1);
  });
}

TEST_F(Module, AnErrorResponseFromMemoryIsABusError) {
  System system(*this, {});
  run([&] {
    const std::uint64_t near_the_end = memory_base + system.memory.bytes.size() - 100;
    for (const auto operand : {&Job::x, &Job::y, &Job::out}) {
      Job job = flat_job(add, 100);
      job.*operand = near_the_end;
      system.run(job);
      EXPECT_NE(system.read(status_register) & bus_error_bit, 0);
      EXPECT_THAT(std::exchange(reports, {}),
                  one_report("bad-address", operand == &Job::out
                                                ? "TLM_ADDRESS_ERROR_RESPONSE when it wrote"
                                                : "TLM_ADDRESS_ERROR_RESPONSE when it read"));
    }
    system.run(flat_job(copy, 1 << 29));
    EXPECT_NE(system.read(status_register) & bus_error_bit, 0);
    system.run(flat_job(copy, 0));
    EXPECT_EQ(system.read(status_register) & bus_error_bit, 0);
  });
}

TEST_F(Module, AnOutputOnItsOwnRegistersIsABusError) {
  constexpr std::uint64_t registers = 0x8000'0000;
  Initiator cpu("cpu");
  Accelerator accelerator("accelerator", "v2");
  UserMemory memory("memory", page_bytes, {});
  soc::Router router("router", 2, 2);
  sc_core::sc_signal<bool> irq;
  cpu.socket.bind(router.from_initiators[0]);
  connect("on_memory", accelerator.memory, router.from_initiators[1]);
  router.to_targets[0].bind(memory.socket);
  router.to_targets[1].bind(accelerator.registers);
  router.map(0, 0, registers);
  router.map(1, registers, 0x1000);
  accelerator.irq.bind(irq);
  run([&] {
    Job job = flat_job(copy, 4);
    job.out = registers + 0x418;  // CONVERT_LENGTH
    for (const RegisterWrite& write : writes_of(job, Interface::v2)) {
      cpu.send(System::writing(registers + write.offset, write.value));
    }
    sc_core::wait(irq.posedge_event());
  });
  EXPECT_THAT(reports, ElementsAre(StartsWith("presil/busy"),
                                   HasSubstr("TLM_GENERIC_ERROR_RESPONSE when it wrote")));
}

TEST_F(Module, DebugTransportHasNoSideEffects) {
  System system(*this, {});
  run([&] {
    const auto debug = [&](Transaction& it) { return system.cpu.socket->transport_dbg(it); };
    system.start(flat_job(copy, 7));
    sc_core::wait(system.irq.posedge_event());
    Transaction interrupt(TLM_READ_COMMAND, interrupt_register, Bytes(16));
    EXPECT_EQ(debug(interrupt), 8);
    EXPECT_EQ(interrupt.data[0], 2);
    Transaction engine(TLM_READ_COMMAND, 0x400, Bytes(64));
    EXPECT_EQ(debug(engine), 32);
    EXPECT_EQ(engine.data[0x18], 7);
    Transaction scale = System::writing(scale_offset, 0);
    EXPECT_EQ(debug(scale), 0);
    sc_core::wait(ns(1000));
    EXPECT_EQ(system.read(interrupt_register), 2);

    Transaction command = System::writing(0x400, 3);
    EXPECT_EQ(debug(command), 8);
    sc_core::wait(ns(100'000));
    EXPECT_EQ(system.read(0x400), 3);
    EXPECT_FALSE(system.irq.read());

    tlm_dmi grant;
    EXPECT_FALSE(system.cpu.socket->get_direct_mem_ptr(command, grant));
  });
}

TEST_F(Module, TakesNonBlockingTransactionsToo) {
  System system(*this, {});
  run([&] {
    Transaction write = System::writing(0x408, 77);
    tlm_phase phase = BEGIN_REQ;
    sc_time delay;
    ASSERT_EQ(system.cpu.socket->nb_transport_fw(write, phase, delay), TLM_ACCEPTED);
    sc_core::wait(system.cpu.responded);
    EXPECT_EQ(write.get_response_status(), TLM_OK_RESPONSE);
    EXPECT_EQ(system.read(0x408), 77);
  });
}

TEST_F(Module, TwoRunSideBySideEachWithItsOwnBoard) {
  const Scratch scratch;
  std::string text = read_file(source("models/boards/v2.toml"));
  text.replace(text.find("clock_mhz = 200"), 15, "clock_mhz = 100");
  System fast(*this, {});
  System slow(*this, {.dmi = Dmi::none, .latency_ns = 400}, scratch.write("slow.toml", text), "b_");
  run([&] {
    Random random(5);
    const Job job = flat_job(add, max_elements);
    const oracle::Expected of_fast = fast.fill_inputs(random, job);
    const oracle::Expected of_slow = slow.fill_inputs(random, job);
    const sc_time commanded = fast.start(job);
    slow.start(job);
    const sc_time taken = fast.finish(job) - commanded;
    EXPECT_FALSE(slow.irq.read());
    EXPECT_EQ(slow.finish(job) - commanded, 2 * taken);
    EXPECT_TRUE(fast.has(of_fast));
    EXPECT_TRUE(slow.has(of_slow));
  });
}

// Each copy reads 32 bursts and writes 32.
TEST_F(Module, TwoTakeTurnsOnOneMemoryThatWaits) {
  constexpr std::uint64_t bytes = 32 * 256;
  constexpr std::uint64_t registers[] = {0x8000'0000, 0x8000'1000};
  Initiator cpu("cpu");
  Accelerator accelerators[] = {{"first", "v2"}, {"second", "v1"}};
  UserMemory memory("memory", 4 * bytes, {.dmi = Dmi::none, .waits = true, .queues = true});
  soc::Router router("router", 3, 3);
  sc_core::sc_signal<bool> irqs[2];
  for (int i = 0; i < 2; ++i) {
    connect(i == 0 ? "on_first" : "on_second", accelerators[i].memory, router.from_initiators[i]);
    router.to_targets[i].bind(accelerators[i].registers);
    router.map(i, registers[i], 0x1000);
    accelerators[i].irq.bind(irqs[i]);
  }
  cpu.socket.bind(router.from_initiators[2]);
  connect("on_memory", router.to_targets[2], memory.socket);
  router.map(2, 0, registers[0]);

  std::generate_n(memory.bytes.begin(), 2 * bytes, Random(7));
  Bytes expected = memory.bytes;
  std::copy_n(memory.bytes.begin(), 2 * bytes, expected.begin() + 2 * bytes);
  run([&] {
    for (int i = 0; i < 2; ++i) {
      Job job = flat_job(copy, bytes / 2);
      job.x = memory_base + i * bytes;
      job.out = job.x + 2 * bytes;
      for (const RegisterWrite& write : writes_of(job, Interface::v2)) {
        cpu.ahead = {};  // so that both start at time 0
        cpu.send(System::writing(registers[i] + write.offset, write.value));
      }
    }
    sc_core::wait(irqs[0].posedge_event() | irqs[1].posedge_event());
    EXPECT_GE(sc_time_stamp(), (2 * 64 - 1) * ns(200));
    sc_core::wait(irqs[0].posedge_event() | irqs[1].posedge_event());
    EXPECT_EQ(sc_time_stamp(), 2 * 64 * ns(200));
  });
  EXPECT_TRUE(memory.bytes == expected);
  EXPECT_THAT(reports, IsEmpty());
}

TEST_F(Module, ABoardThatCannotBeUsedIsAnError) {
  const auto error_of = [](const std::string& board) -> std::string {
    try {
      const Accelerator accelerator("accelerator", board);
    } catch (const sc_core::sc_report& report) {
      return report.get_msg();
    }
    return "";
  };
  EXPECT_THAT(error_of("v3"), HasSubstr("there is no board or board file 'v3'"));
  EXPECT_THAT(error_of("mlu370"), HasSubstr("not an FPGA board"));
}

}  // namespace
}  // namespace presil::test
