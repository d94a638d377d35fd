// Finds a command whose registers another thread has changed since its own thread set them.
#pragma once

#include <array>
#include <vector>

#include "models/fpga/engines.h"
#include "sim/board/checks/messages.h"

namespace presil::fpga {

class RegisterRaces {
 public:
  RegisterRaces(Interface interface, Report report)
      : interface_(interface), report_(std::move(report)) {}

  // Call it before the write takes effect.
  void on_write(std::uint32_t offset, std::uint64_t value, const Origin& origin);

 private:
  struct Write {
    std::uint64_t value = 0;
    Origin origin;
  };
  struct History {
    Write latest;
    bool awaits_command = false;  // no command has used the latest write yet
    std::vector<Write> lost;  // to another thread's; one for each thread at most, the oldest first
  };

  History& history_of(const Register& which) { return histories_[&which - registers.data()]; }
  static void on_parameter(History& history, const Write& write);
  void on_command(Engine engine, const Origin& origin);
  void report(const Register& which, const Write& own, const Write& other);

  Interface interface_;
  Report report_;
  std::array<History, registers.size()> histories_;
};

}  // namespace presil::fpga
