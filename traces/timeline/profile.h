// Sums up each kernel: its time, how near DRAM and the vector units came to their peaks, the time
// lost at barriers, and the source lines that cost most.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "traces/events/names.h"

namespace presil {

class Profile final : public event::Sink {
 public:
  void take(const event::Event& event) override;

  // Empty if no kernel ran.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

 private:
  using Number = event::Number;

  struct Line {
    event::Place place;
    event::Span::Lane lane;
    Number time = 0;
    Number calls = 0;
  };

  // Times but the first are summed over cores; memory cores count only in the lines.
  struct Kernel {
    std::string name;
    Number launches = 0;
    Number time = 0;
    Number task_time = 0;
    Number vector_time = 0;
    Number barrier_time = 0;
    Number dram_bytes = 0;
    Number dram_peak_bytes = 0;
    Number cores = 0;  // the most that one launch used
    Number chip_cores = 0;
    std::map<std::string, Line> lines;

    [[nodiscard]] std::vector<const Line*> costliest() const;
    [[nodiscard]] Number line_time() const;
  };

  void begin(const event::Launch& launch);
  void add(const event::Span& span);
  void end(const event::Return& done);

  std::deque<Kernel> kernels_;  // in the order of their first launches
  std::map<std::string, Kernel*, std::less<>> by_name_;
  Kernel* running_ = nullptr;
  std::set<Number> cores_;
  std::vector<event::Place> sites_;
  std::vector<Line*> lines_;  // of the running kernel, by site and lane
};

}  // namespace presil
