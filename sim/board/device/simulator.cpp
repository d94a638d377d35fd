// The interposer's way in: every call is handed to the part that it concerns.
#include <linux/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "sim/board/device/ioctls.h"
#include "sim/board/device/one_thread.h"
#include "sim/board/device/traps.h"
#include "util/os/error.h"

namespace presil::fpga {
namespace {

using bridge::Node;

// The types of request that the drivers of any board send.
bool is_drivers(std::uint32_t request) {
  return _IOC_TYPE(request) == 'F' || _IOC_TYPE(request) == 'G';
}

Range range_at(std::uintptr_t address, std::size_t length) {
  return {address, address + std::min(length, ~address / 2)};
}

class FpgaSimulator final : public bridge::Simulator {
 public:
  FpgaSimulator(bridge::Host& host, Reporter& reporter) : caller_(host, reporter) {}

  long open(Node node) override {
    return guarded([&] {
      const bool exists = node == Node::driver || !is_kd();
      wanted_memory_node_ |= !exists;
      board_.log().call([&] {
        return fmt::format("open  /dev/{}{}", bridge::node_names[static_cast<std::size_t>(node)],
                           exists ? "" : ": this board has none");
      });
      return exists ? 0 : -ENOENT;
    });
  }

  long map(Node node, const bridge::Mapping& mapping) override {
    return guarded([&] { return mappings_.map(node, mapping); });
  }

  long ioctl(Node node, std::uint32_t request, std::uintptr_t argument) override {
    if (!is_drivers(request)) return -ENOTTY;
    return guarded([&] { return drivers_ioctl(node, request, argument); });
  }

  bool owns(std::uintptr_t address, std::size_t length) override {
    return guarded([&] { return mappings_.owns(range_at(address, length)); }) != 0;
  }

  long unmap(std::uintptr_t address, std::size_t length) override {
    return guarded([&] { return mappings_.unmap(range_at(address, length)); });
  }

  bool fault(std::uintptr_t address, ucontext_t& context) override {
    return guarded([&] { return traps_.handle(address, context); }, &context) != 0;
  }

  void lend(std::uintptr_t address, std::size_t length, bool for_writing) override {
    guarded([&] { return board_.lend(range_at(address, length), for_writing), 0; });
  }

  bool sleep(std::uint64_t ns) override {
    return guarded([&] { return registers_.sleep(ns); }) != 0;
  }

  void forked() override {
    one_thread_.enter();
    registers_.on_fork();
    if (Checks* checks = board_.checks()) checks->on_fork();
  }

  void exiting() override {
    guarded([&] {
      board_.finish_all();
      if (wanted_memory_node_ && board_.activity() == 0) {
        caller_.reporter().say(
            Channel::note,
            "note: kd has no /dev/fpgamem0; is this driver for --board v1, v2 or v2-int8?", {});
      }
      if (Checks* checks = board_.checks()) checks->on_exit();
      return 0;
    });
  }

 private:
  [[nodiscard]] bool is_kd() const { return board_.params().interface == Interface::kd; }

  long drivers_ioctl(Node node, std::uint32_t request, std::uintptr_t argument) {
    const long result = board_.injector().fail_ioctl() ? -EIO
                        : is_kd()                      ? kd_.ioctl(request, argument)
                        : node == Node::memory         ? memory_ioctl(board_, request, argument)
                                                       : -ENOTTY;
    // The time is taken afterwards, so that it hides no race with a short operation.
    board_.pass(board_.params().ioctl_ns);
    if (result == -ENOTTY) {
      caller_.report({.kind = Kind::unsupported,
                      .severity = Severity::warning,
                      .message = fmt::format("/dev/{} of board {} has no ioctl {:#x}, so it fails",
                                             bridge::node_names[static_cast<std::size_t>(node)],
                                             board_.params().name, request),
                      .fix = "check the descriptor, the argument's size and --board"});
    }
    return result;
  }

  // No exception may leave for the program's frames.
  template <typename Call>
  long guarded(Call call, const ucontext_t* trap = nullptr) {
    one_thread_.enter();
    caller_.begin(trap);
    Reporter& reporter = caller_.reporter();
    try {
      if (ending_) reporter.end_after_finding();
      const long result = call();
      publish_time();
      return result;
    } catch (const RunEnded&) {
      publish_time();
      if (!reporter.settings().gdb) reporter.end_after_finding();
      // The debugger stops the program at the finding first, and it ends at its next step.
      ending_ = true;
      return trap != nullptr ? 1 : -EIO;
    } catch (const std::exception& error) {
      caller_.host().flush_output();
      reporter.fail(error.what());
    }
  }

  void publish_time() {
    const std::uint64_t now_ns = board_.now_ns();
    simulated_ns_ += now_ns - std::exchange(published_ns_, now_ns);
  }

  OneThread one_thread_;
  Caller caller_;
  Board board_{caller_};
  Mappings mappings_{board_};
  RegisterPort registers_{board_};
  Traps traps_{board_, mappings_, registers_};
  KdIoctls kd_{board_};
  Reporter::Counter& simulated_ns_ = caller_.reporter().simulated_ns();
  std::uint64_t published_ns_ = 0;
  bool ending_ = false;
  bool wanted_memory_node_ = false;
};

// The program may change or free its environment, which this C library starts by pointing at.
void own_environment(const char* session) {
  char** shared = std::exchange(environ, nullptr);
  for (; shared != nullptr && *shared != nullptr; ++shared) putenv(strdup(*shared));
  if (*session != 0) setenv(bridge::session_variable, session, 1);
}

}  // namespace
}  // namespace presil::fpga

extern "C" [[gnu::visibility("default")]] presil::bridge::Simulator* presil_simulator(
    presil::bridge::Host* host) {
  using namespace presil;
  fpga::own_environment(host->session);
  Reporter& reporter = Reporter::instance();
  try {
    const BoardSource& board = reporter.settings().board;
    if (board.text.empty() || BoardFile(board).family() != "fpga") {
      throw Error(
          "the program opens an FPGA device; say which board it is for, with --board v1, v2, "
          "v2-int8 or kd");
    }
    return new fpga::FpgaSimulator(*host, reporter);  // lives as long as the process
  } catch (const std::exception& error) {
    host->flush_output();
    reporter.fail(error.what());
  }
}
