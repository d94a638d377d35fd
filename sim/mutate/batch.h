// Every design of a suite, built with some mutants in it. Each is off until a test switches it on.
#pragma once

#include <filesystem>
#include <set>

#include "sim/mutate/designs.h"

namespace presil::mutate {

// Why a batch is of no use.
struct Unfit {
  std::string message;
  std::set<std::string> suspects;  // the ids of the mutants on the lines that Verilator names
};

class Batch {
 public:
  // The libraries go in that folder.
  Batch(const Designs& designs, std::vector<const Mutant*> mutants, std::filesystem::path folder)
      : designs_(designs), mutants_(std::move(mutants)), folder_(std::move(folder)) {}

  // Throws Unfit or Interrupted.
  void build(unsigned jobs);

  // A mutant's number is its place in the batch, from 1.
  [[nodiscard]] unsigned size() const { return mutants_.size(); }
  [[nodiscard]] const Mutant& mutant(unsigned number) const { return *mutants_.at(number - 1); }
  [[nodiscard]] bool is_elaborated(unsigned number) const { return elaborated_.contains(number); }

  // The test on this batch's libraries, with that mutant on; or with none, for 0.
  [[nodiscard]] regress::Test test_of(const Subject& subject, unsigned number) const;

 private:
  [[nodiscard]] std::string library_of(std::size_t design) const;
  [[nodiscard]] std::set<unsigned> build_one(std::size_t index) const;

  const Designs& designs_;
  std::vector<const Mutant*> mutants_;
  std::filesystem::path folder_;
  std::set<unsigned> elaborated_;
};

}  // namespace presil::mutate
