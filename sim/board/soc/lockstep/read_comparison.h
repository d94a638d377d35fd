// Compares the register reads of RTL with those of its model, which has always finished its work
// before the RTL has.
//
// So an answer of the RTL that differs may only be early. The model's answer is then held, and the
// model is not read again until the RTL has given the same: a poll reads the model once, and a bit
// that a read clears is not lost.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "sim/board/memory/origin.h"

namespace presil::soc_board {

class ReadComparison {
 public:
  // Without the bits that are not compared.
  struct Read {
    std::uint64_t offset = 0;
    std::string value;
    std::uint64_t operation = 0;
    std::uint64_t cycle = 0;
    fpga::Origin origin;
    bool rtl_had_settled = false;
  };

  ReadComparison(std::function<std::string(std::uint64_t offset)> name_of,
                 std::function<void(Finding)> report)
      : name_of_(std::move(name_of)), report_(std::move(report)) {}

  // Returns whether the read ends a poll: the RTL has now come to give the model's answer.
  bool on_read(const Read& read, const std::function<std::string()>& read_model);
  // The RTL has gone on working, so the reads since the last write came in mid-operation.
  void on_work();
  // From here on, work may be that of a new command.
  void on_write();

  [[nodiscard]] bool has_doubt() const;
  // Reports each answer that the RTL has never come to give: as a warning, if it was still working.
  void finish();

 private:
  enum class Stage {
    fresh,    // no register has been written since
    early,    // the RTL was still working
    suspect,  // it showed no sign of that before the next write
  };
  struct Held {
    std::string model_value;
    Read first;
    std::string last_value;
    Stage stage = Stage::fresh;
    bool has_write_since = false;
  };

  void set_aside(const Held& held);
  void report(const Held& held) const;

  std::function<std::string(std::uint64_t offset)> name_of_;
  std::function<void(Finding)> report_;
  std::map<std::pair<std::uint64_t, std::size_t>, Held> held_;  // by offset and width
  // Early answers of earlier commands, which the RTL may still come to give.
  std::map<std::uint64_t, std::deque<Held>> unproven_;
  // The RTL has settled, and has had only reads of this register since, as of a FIFO.
  std::optional<std::uint64_t> exact_offset_;
};

}  // namespace presil::soc_board
