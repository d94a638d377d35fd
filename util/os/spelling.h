// Help with a mistyped name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace presil {

// "did you mean 'x'?" for the nearest of `valid` if one is near, else "choose from a, b, c".
std::string suggest(std::string_view typed, const std::vector<std::string>& valid);

}  // namespace presil
