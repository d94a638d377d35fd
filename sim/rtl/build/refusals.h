// The errors in Verilator's output, and the places in the sources that they point at.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace presil::rtl {

struct Refusal {
  std::filesystem::path file;
  std::size_t line = 0;  // from 1
  std::string message;
  // The line as Verilator shows it, with its macros expanded, and the place in that, from 0.
  std::string shown;
  std::size_t column = 0;

  [[nodiscard]] bool says(std::string_view words) const {
    return message.find(words) != std::string::npos;
  }
  [[nodiscard]] bool is_for_a_missing_module() const {
    return says("Cannot find file containing module");
  }
};

std::vector<Refusal> refusals_in(const std::string& output);

// For the user: why Verilator refused the design, and what to do.
std::string explained(const std::string& output);

// Where that line begins, or the text's size.
std::size_t start_of_line(const std::string& text, std::size_t line);

// With spaces in place of each comment, so that everything else keeps its place.
std::string without_comments(std::string text);

}  // namespace presil::rtl
