// The program's side of --waves: switches a design's tracing on and off, and sends the result to
// presil. Each process that traces gets a stream of its own.
#pragma once

#include <vector>

#include "sim/rtl/plugin/design.h"
#include "sim/session/reporter.h"
#include "util/os/number_range.h"

namespace presil::rtl {

class WaveTap {
 public:
  // A signal of presil's own, shown in the scope `presil` beside the design's.
  struct Label {
    std::string name;
    bool is_text = false;
  };

  // Make it before the design's first cycle.
  WaveTap(Design& design, const Settings& settings, const std::vector<Label>& labels);
  ~WaveTap();

  // Call it each time before the design is clocked again, since the program may have forked.
  void trace(bool on);

  // The label's value from the last rising edge on. Only while tracing.
  void set(std::size_t label, std::uint64_t number);
  void set(std::size_t label, std::string_view text);

  const NumberRange operations;  // --waves-ops

 private:
  void send(std::string_view text);

  Design& design_;
  Reporter& reporter_ = Reporter::instance();
  Ring* ring_ = nullptr;  // a forked child leaves its parent's alone
  std::string declarations_;
  std::string scopes_;
  bool ends_at_error_;
  pid_t owner_ = 0;  // of the ring
};

}  // namespace presil::rtl
