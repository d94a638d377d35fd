// The stacks that the run's processes have described. A frame is a module's number in its top 16
// bits and an offset in the rest, so it means the same in every process, and after its end.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/session/located.h"

namespace presil::fpga {

class StackTable {
 public:
  StackTable();

  // Takes link::StackEntry records. The same stack always gets the same number; 0 is the empty one.
  std::uint32_t define(std::span<const std::byte> entries);

  // The reference lasts for the whole run. Throws Error for a number that define() never gave.
  [[nodiscard]] const Stack& at(std::uint32_t number) const;

  // A FrameLocator. A frame with no module's number is an address in the board's own process.
  [[nodiscard]] std::optional<Frame> locate(std::uintptr_t frame) const;

 private:
  std::uint32_t number_of(Stack stack);
  std::uint64_t number_of(const std::string& module);

  std::map<Stack, std::uint32_t> numbers_;
  std::vector<const Stack*> stacks_;
  std::map<std::string, std::uint64_t> module_numbers_;
  std::vector<const std::string*> modules_;  // the first has number 1
};

}  // namespace presil::fpga
