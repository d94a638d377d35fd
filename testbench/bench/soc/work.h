// The operation that both contestants give to the example's design.
#pragma once

#include <cstdint>

namespace presil::bench {

enum ScalerRegister : std::uint8_t { control, status, source, destination, count, factor };

inline constexpr std::uint32_t scaler_words = 200'000;
inline constexpr std::uint32_t scaler_factor = 3;
inline constexpr int scaler_rounds = 5;  // of which the best counts

}  // namespace presil::bench
