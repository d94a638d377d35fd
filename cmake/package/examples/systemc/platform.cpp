// systemc/platform.cpp
#include <presil/fpga/accelerator.h>
#include <presil/soc/dram.h>
#include <presil/soc/router.h>

#include <iostream>

using namespace sc_core;

constexpr std::uint64_t dram_base = 0x2000'0000, dram_bytes = 1 << 20;
constexpr std::uint64_t registers = 0x8000'0000;

// Has the bypass engine convert four numbers from fp32 to fp16.
struct Cpu : sc_module {
  tlm_utils::simple_initiator_socket<Cpu, 64> bus{"bus"};
  sc_in<bool> irq{"irq"};

  SC_CTOR(Cpu) { SC_THREAD(run); }

  void access(tlm::tlm_command command, std::uint64_t address, void* data, unsigned bytes) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<unsigned char*>(data));
    payload.set_data_length(bytes);
    payload.set_streaming_width(bytes);
    sc_time delay;
    bus->b_transport(payload, delay);
    if (payload.is_response_error()) SC_REPORT_ERROR("cpu", payload.get_response_string().c_str());
    wait(delay);
  }

  void write(std::uint64_t address, std::uint64_t value) {
    access(tlm::TLM_WRITE_COMMAND, address, &value, sizeof value);
  }

  std::uint64_t read(std::uint64_t address) {
    std::uint64_t value = 0;
    access(tlm::TLM_READ_COMMAND, address, &value, sizeof value);
    return value;
  }

  void run() {
    float numbers[] = {1, 2, -0.5, 65504};
    access(tlm::TLM_WRITE_COMMAND, dram_base, numbers, sizeof numbers);
    write(registers + 0x408, dram_base);           // CONVERT_SRC_ADDR
    write(registers + 0x410, dram_base + 0x1000);  // CONVERT_DST_ADDR
    write(registers + 0x418, 4);                   // CONVERT_LENGTH
    write(registers + 0x400, 2);                   // CONVERT_CMD: fp32>fp16
    if (!irq.read()) wait(irq.posedge_event());
    std::cout << "interrupt at " << sc_time_stamp() << '\n';
    std::cout << "INTERRUPT = " << read(registers) << '\n';
    std::cout << "output = " << std::hex << read(dram_base + 0x1000) << '\n';
  }
};

int sc_main(int, char**) {
  Cpu cpu("cpu");
  presil::fpga::Accelerator accelerator("accelerator", "v2");
  presil::soc::Dram dram("dram", dram_bytes, sc_time(200, SC_NS));
  presil::soc::Router router("router", 2, 2);
  sc_signal<bool> irq("irq");

  cpu.bus.bind(router.from_initiators[0]);
  accelerator.memory.bind(router.from_initiators[1]);
  router.to_targets[0].bind(dram.socket);
  router.to_targets[1].bind(accelerator.registers);
  router.map(0, dram_base, dram_bytes);
  router.map(1, registers, 0x1000);
  accelerator.irq.bind(irq);
  cpu.irq.bind(irq);

  sc_start();
  return 0;
}
