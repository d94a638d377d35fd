// The board's end of the link: takes requests, answers them, and ends the run when the board cannot
// go on.
#pragma once

#include <optional>
#include <variant>

#include "sim/board/server/gdb_runs.h"
#include "sim/board/server/kernel.h"
#include "sim/board/server/placement.h"

namespace presil::fpga {

class Server {
 public:
  enum class Outcome {
    stopped,  // by `presil run`
    restart,  // gdb runs the program anew, whose first request waits for a new board
  };

  Server(link::Link& link, Reporter& reporter);

  Outcome serve();

  // Where the program is in the request that is being carried out.
  [[nodiscard]] const Origin& origin() const { return caller_.origin(); }

 private:
  bool carry_out_up_to(std::uint32_t requests);
  void carry_out(const link::Request& request);
  void go_on_ending(const link::Request& request);
  void hand_over_actions();
  void on_silence();
  void report_cause();
  void finish();
  template <typename Work>
  void guarded(Work work);

  link::Link& link_;
  Reporter& reporter_;
  Caller caller_{link_, reporter_};
  std::optional<Kernel> kernel_;  // from the first request on
  Placement placement_{link_};
  GdbRuns gdb_runs_{link_.run_pid};
  std::uint32_t served_ = link_.answered;

  // Why the board cannot go on: a final finding, or the message of a failure of its own.
  std::optional<std::variant<Finding, std::string>> cause_;
  bool has_reported_cause_ = false;
};

}  // namespace presil::fpga
