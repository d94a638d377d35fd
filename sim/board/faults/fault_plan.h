// The faults that --inject asks for: KIND[=AMOUNT]@WHEN, separated by commas.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace presil::fpga {

enum class Fault {
  lost_interrupt,
  late_interrupt,
  bus_error,
  bit_flip,
  slow_memory,
  failed_alloc,
  failed_ioctl,
};

std::string_view name_of(Fault fault);

class FaultPlan {
 public:
  // Throws Error for text that it cannot read.
  FaultPlan(std::string_view text, std::uint64_t seed);

  // The fault's amount, if it strikes the operation, allocation or ioctl with that number.
  [[nodiscard]] std::optional<std::uint64_t> strikes(Fault fault, std::uint64_t number) const;

  // A value that depends on the seed and the arguments only.
  [[nodiscard]] std::uint64_t random(Fault fault, std::uint64_t number, unsigned use) const;

  [[nodiscard]] std::vector<Fault> faults() const;

 private:
  struct Rule {
    Fault fault;
    std::uint64_t amount = 0;
    std::uint64_t first = 1;
    std::uint64_t last = ~0ULL;
    double chance = 1;
  };
  static Rule parse(std::string_view text);

  std::vector<Rule> rules_;
  std::uint64_t seed_;
};

}  // namespace presil::fpga
