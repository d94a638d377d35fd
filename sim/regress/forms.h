// The form of design that a test needs, on an FPGA board or an MLU.
#pragma once

#include <map>
#include <string>

#include "models/boards/board_file.h"
#include "sim/regress/suite.h"
#include "sim/rtl/build/builder.h"

namespace presil::regress {

struct NamedForm {
  std::string name;  // of the board
  rtl::Form form;
};

class Forms {
 public:
  explicit Forms(const Suite& suite) : suite_(suite) {}

  // A BANG C program with no board in the suite runs once on the model, to show its chip. Throws
  // Error or Interrupted.
  const NamedForm& of(const Test& test);

 private:
  [[nodiscard]] BoardSource board_of(const Test& test) const;

  const Suite& suite_;
  std::map<std::pair<std::string, const Entry*>, NamedForm> known_;
};

}  // namespace presil::regress
