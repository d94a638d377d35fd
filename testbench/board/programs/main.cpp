#include "cases.h"

int main(int argc, char** argv) {
  REQUIRE(argc >= 2 && cases().contains(argv[1]));
  arguments = argv;
  cases().at(argv[1])();
  std::puts("done");
}
