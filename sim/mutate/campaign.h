// `presil mutate`, once its options are read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/rtl/build/builder.h"

namespace presil::mutate {

struct Request {
  std::string suite;
  rtl::BuildRequest design;  // only what says how to read its sources
  std::vector<std::string> test_patterns;
  std::vector<std::string> file_patterns;
  std::vector<std::string> explanations;  // files, beside those that are found by their names
  std::optional<std::size_t> count;
  std::uint64_t seed = 1;
  std::string mutant;  // the id of the only one
  std::string retry;   // an earlier report
  std::string out = "presil-mutate";
  std::string report;
  std::size_t max_survivors = 0;
  std::optional<unsigned> jobs;
  bool list = false;
  bool strict = false;
};

// Returns the status to exit with, or throws Error.
int run_campaign(const Request& request);

}  // namespace presil::mutate
