// Times presil beside a baseline, in turns, so that both meet the same noise.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace presil::bench {

// The best time of each contestant, in seconds a call. Turns go on for about `budget_seconds`, and
// at least three rounds. A turn is a warm-up call and then a batch of at least 200 us, or a single
// call where that takes over 50 ms.
std::vector<double> race(const std::vector<std::function<void()>>& contestants,
                         double budget_seconds = 0.2);

// Starts a Markdown table with the columns that row() prints.
void table(std::string_view title, std::string_view baseline_name);

// The ratio is baseline time over presil's: above 1, presil is faster. `target` is the least
// acceptable ratio, or 0 for none.
void row(std::string_view name, double presil_seconds, double baseline_seconds, double target = 0);

}  // namespace presil::bench
