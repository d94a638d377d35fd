// The ports of the designs in a waveform, as their names tell them.
#pragma once

#include "traces/waves/reader.h"

namespace presil::regress {

class TracedPorts {
 public:
  struct Port {
    std::string name;  // with its design's, if there are several
    std::string path;
    waves::Signal signal = 0;
    std::optional<waves::Signal> valid;    // of its AXI channel
    std::optional<waves::Signal> strobes;  // of write data
    bool is_payload = false;
    bool is_usual = false;  // it is drawn whenever its channel is

    // Only the bits that count, or nothing while it is not valid.
    [[nodiscard]] std::string meaning(const waves::Reader& reader) const;
  };

  explicit TracedPorts(const waves::Header& header);

  [[nodiscard]] bool has_buses() const { return clock && !on_buses.empty(); }
  [[nodiscard]] bool is_in_reset(const waves::Reader& reader) const;
  // The interrupts, and then the buses' signals.
  [[nodiscard]] std::vector<Port> all() const;

  std::optional<Port> clock;
  std::vector<Port> interrupts;
  std::vector<Port> on_buses;
  std::vector<waves::Signal> cycle_labels;

 private:
  std::vector<std::pair<waves::Signal, bool>> resets_;  // and whether each is active low
};

}  // namespace presil::regress
