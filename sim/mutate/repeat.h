// How a user gets to one mutant by itself.
#pragma once

#include "sim/mutate/batch.h"
#include "sim/mutate/campaign.h"
#include "sim/mutate/outcome.h"

namespace presil::mutate {

// The command that tries only that mutant, on the same design and tests.
std::string repeat_command(const Request& request, const Mutant& mutant);

// Of a batch's only mutant: its fate, and a command that runs a test on it.
std::string account_of(const Verdict& verdict, const Batch& batch, const Designs& designs);

}  // namespace presil::mutate
