// Where the waves of a design first differ from those of a reference design. Each throws Error.
#pragma once

#include <filesystem>

#include "sim/regress/traced_ports.h"

namespace presil::regress {

struct PortDifference {
  std::uint64_t time = 0;
  std::vector<std::string> names;
  std::size_t bits = 0;  // the highest that differs, plus 1
};

// After the reset, and only in what is valid.
std::optional<PortDifference> first_at_ports(const std::filesystem::path& waves,
                                             const std::filesystem::path& reference);

struct InnerDifference {
  std::uint64_t time = 0;
  std::string path;
};

// Of a signal that both have, and that is no port.
std::optional<InnerDifference> first_inside(const std::filesystem::path& waves,
                                            const std::filesystem::path& reference);

}  // namespace presil::regress
