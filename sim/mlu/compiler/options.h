// cncc's command line. What is not about BANG C goes to clang as it is.
#pragma once

#include <string>
#include <vector>

#include "models/mlu/isa/chip.h"
#include "util/os/process.h"

namespace presil::cc {

enum class Language { bang, hip, cxx, c, assembly, linker };

// A file, or a linker flag, whose place among the files matters.
struct Input {
  std::string word;
  Language language;
};

struct Options {
  enum class Goal { link, object, assembly, preprocessed, syntax, help, version };

  Goal goal = Goal::link;
  std::string output;
  std::vector<Input> inputs;
  std::vector<mlu::Chip> chips;  // at least one
  bool device_only = false;
  bool host_only = false;
  bool wide_wram = false;
  bool verbose = false;
  Words flags;             // for every run of clang
  Words first_pass_flags;  // those that must not be repeated once includes are expanded
  Words dependency_flags;  // -MD and its like
};

// Throws Error.
Options parse_options(const Words& arguments);

extern const char* const usage;

}  // namespace presil::cc
