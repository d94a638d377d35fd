// A board with plain memory behind it, driven through its registers.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <memory>
#include <vector>

#include "models/fpga/core.h"
#include "models/fpga/model_core.h"
#include "models/fpga/platform.h"
#include "sim/board/stimulus/job.h"

namespace presil::fpga::test {

using namespace stimulus;

inline Params params_of(Interface interface) { return {.name = "test", .interface = interface}; }

class Rig : public DeviceMemory, public Observer {
 public:
  explicit Rig(const Params& params, std::size_t memory_bytes = 1 << 20,
               std::unique_ptr<Core> core = nullptr)
      : bytes((memory_bytes + 4095) / 4096 * 4096),
        platform(params, *this, *this,
                 core ? std::move(core) : std::make_unique<ModelCore>(params)),
        interface_(params.interface) {}

  std::span<std::byte> at(std::uint64_t address, std::size_t length) {
    return resolve(address).first(length);
  }

  void fill_inputs(Random& random, const Job& job) {
    const ModeInfo& mode = info(job.function.mode);
    fill_random(random, mode.input, at(job.x, job.in_bytes()));
    if (mode.inputs == 2) fill_random(random, mode.input, at(job.y, job.in_bytes()));
  }

  void start(const Job& job) {
    for (const RegisterWrite& write : writes_of(job, interface_)) {
      platform.write(write.offset, write.value);
    }
  }

  // Returns the interrupt register.
  std::uint64_t run(const Job& job) {
    start(job);
    platform.finish_next();
    return platform.read(interrupt_register);
  }

  // Each finding as "kind: message", with "final " in front if it was.
  std::vector<std::string> findings;
  std::vector<Operation> started;
  std::vector<std::uint64_t> cycles;
  int bus_errors = 0;
  std::uint64_t refused = 0;  // an address where memory is missing
  std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, 4096>> bytes;
  Platform platform;

 protected:
  std::span<std::byte> resolve(std::uint64_t address) override {
    if (address < memory_base || address >= memory_base + bytes.size()) return {};
    if (address == refused) return {};
    return std::span(bytes).subspan(address - memory_base);
  }

  void on_start(const Operation& operation) override { started.push_back(operation); }

  void on_finish(const Operation& /*operation*/, std::uint64_t taken, bool bus_error) override {
    cycles.push_back(taken);
    bus_errors += bus_error ? 1 : 0;
  }

  void on_finding(Finding finding, std::uint64_t /*operation*/) override {
    findings.push_back((finding.final ? "final " : "") + std::string(name_of(finding.kind)) + ": " +
                       finding.message);
  }

 private:
  Interface interface_;
};

}  // namespace presil::fpga::test
