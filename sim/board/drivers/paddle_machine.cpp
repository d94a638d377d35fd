// The boards of the family "fpga".
#include "sim/board/device/register_port.h"
#include "sim/board/drivers/machine.h"
#include "sim/board/drivers/paddle_driver.h"

namespace presil::fpga {
namespace {

class PaddleMachine final : public Machine {
 public:
  explicit PaddleMachine(Caller& caller)
      : board_(caller),
        driver_(board_.params().interface == Interface::kd
                    ? make_kd_driver(board_, cpu_)
                    : make_register_driver(board_, cpu_, registers_)) {
    caller.link().posting = registers_.posting();
  }

  System& system() override { return board_; }
  CpuAccesses& cpu() override { return cpu_; }
  KernelDriver& driver() override { return *driver_; }

  void on_fork(const Process& child) override { board_.on_fork(child); }
  bool sleep(std::uint64_t ns) override { return registers_.sleep(ns); }

  void publish(link::Link& link) override {
    link.reply.device_busy = board_.platform().busy();
    link.forecast = registers_.take_forecast();
    // Unless it changes, the client keeps its cache line.
    const bool allows_posting = registers_.allows_posting();
    if (link.posting.open != allows_posting) link.posting.open = allows_posting;
  }

 private:
  Board board_;
  CpuAccesses cpu_{board_};
  RegisterPort registers_{board_};
  std::unique_ptr<KernelDriver> driver_;
};

}  // namespace

std::unique_ptr<Machine> make_paddle_machine(Caller& caller) {
  return std::make_unique<PaddleMachine>(caller);
}

}  // namespace presil::fpga
