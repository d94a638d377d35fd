// `presil regress`, once its options are read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace presil::regress {

struct Request {
  std::string suite;
  std::string out = "presil-regress";
  std::string rtl;
  std::string coverage_file;
  std::vector<std::string> patterns;
  std::optional<unsigned> jobs;
  std::int64_t with_waves = 50;
  bool update = false;
  bool resume = false;
  bool strict = false;
  bool slurm = false;
  std::vector<std::string> sbatch_options;
};

// Each returns the status to exit with, or throws Error.
int run_suite(const Request& request);
// One task of a Slurm job array.
int run_share(const Request& request, unsigned task);

}  // namespace presil::regress
