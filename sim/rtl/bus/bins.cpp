#include "sim/rtl/bus/bins.h"

namespace presil::rtl {
namespace {

constexpr auto names = std::to_array<std::string_view>({
    "ARREADY low",
    "read data paused",
    "reads reordered",
    "reads interleaved",
    "AWREADY low",
    "WREADY low",
    "write response delayed",
    "AWREADY waited for WVALID",
    "WREADY waited for AWVALID",
    "address taken before data",
    "data taken before address",
    "write responses reordered",
    "address before data",
    "data before address",
    "address with data",
    "BREADY low",
    "write while a response waited",
    "RREADY low",
    "read while data waited",
});
static_assert(names.size() == static_cast<std::size_t>(Bin::count));

}  // namespace

void Bins::add_counter(Bin bin) {
  counter_of(bin) = &counter_for_(names.at(static_cast<std::size_t>(bin)));
}

}  // namespace presil::rtl
