// `presil cc` under the names that existing builds call: cncc, and cnas for the assembly of -S.
#include "sim/mlu/compiler/driver.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return presil::cc::run(
      std::string_view(argv[0]).ends_with("cnas") ? presil::cc::from_cnas(arguments) : arguments);
}
