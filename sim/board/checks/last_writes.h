// Remembers where each register was last written, for the finding that refuses a command.
#pragma once

#include <array>
#include <optional>

#include "models/fpga/register_map.h"
#include "sim/board/checks/messages.h"

namespace presil::fpga {

class LastWrites {
 public:
  explicit LastWrites(Interface interface) : interface_(interface) {}

  void on_write(std::uint32_t offset, const Origin& origin);
  // Adds that place, if the finding's rule names a field of a parameter.
  void explain(Finding& finding) const;

 private:
  Interface interface_;
  std::array<std::optional<Origin>, register_page_bytes / register_bytes> origins_;
};

}  // namespace presil::fpga
