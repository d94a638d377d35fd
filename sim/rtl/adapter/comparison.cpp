#include "sim/rtl/adapter/comparison.h"

#include <fmt/core.h>

namespace presil::rtl {

std::string Comparison::text(std::string_view place, std::string_view inputs,
                             const Show& show) const {
  return fmt::format(
      "{} of {} elements differ; the first is {}\n  inputs: {}\n  RTL:    {}\n  model:  {}",
      differences_, bytes_ / element_bytes_, place, inputs, show(rtl_, first_),
      show(model_, first_));
}

}  // namespace presil::rtl
