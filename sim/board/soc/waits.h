// The program's sleeps, waits and polls, and when nothing can end one.
#pragma once

#include <chrono>

#include "sim/board/device/poll_watch.h"
#include "sim/board/soc/soc.h"

namespace presil::soc_board {

class Waits {
 public:
  explicit Waits(Soc& soc);

  // As link::Call describes them.
  bool sleep(std::uint64_t ns);
  bool wait(std::uint64_t ns, bool has_only_nodes);

  // The caller has found no interrupt of that device, so a wait that follows is for it.
  void note_awaited(std::size_t device);
  void on_register_read(std::size_t device, std::uint64_t address, std::uint64_t value);
  void on_register_write();
  // How often the caller has read the same values in a row.
  [[nodiscard]] std::uint64_t unchanged_reads() const { return polls_.unchanged_reads(); }

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Done>
  std::uint64_t run_for_a_while(std::uint64_t ns, Done done);
  void show_progress();
  void follow_caller();
  bool may_skip_real_time(std::uint64_t ns);
  void judge(const std::function<Finding()>& hang);
  [[nodiscard]] Finding endless_wait() const;
  [[nodiscard]] bool has_state_changed(std::size_t device);
  [[nodiscard]] bool is_other_awake(std::size_t device) const;

  Soc& soc_;
  Platform& platform_;
  fpga::Caller& caller_;
  fpga::PollWatch polls_;
  fpga::PollWatch::Seconds timeout_;
  std::size_t awaited_device_ = 0;
  std::uint64_t whole_ns_ = 0;  // of the latest sleep, which may come in parts
  std::string state_at_poll_;   // of the device, some polls ago
  bool is_state_steady_ = false;
  bool was_cut_short_ = false;  // the latest run of the designs, by the real time
  Clock::time_point last_ran_;
  Clock::time_point next_progress_;
};

}  // namespace presil::soc_board
