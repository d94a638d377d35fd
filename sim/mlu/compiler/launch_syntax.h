// Turns K<<<dim, type, queue>>>(arguments) into C++:
//   K                      (arguments), presil_mlu_launch(dim, type, queue)
// Everything up to the closing parenthesis keeps its line and column.
#pragma once

#include <optional>
#include <string>

namespace presil::cc {

// Nothing if a launch's arguments do not follow it, as when a macro supplies them.
std::optional<std::string> rewrite_launches(std::string source);

}  // namespace presil::cc
