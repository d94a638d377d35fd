// --update
#pragma once

#include <string>
#include <vector>

#include "sim/regress/result.h"
#include "sim/regress/suite.h"
#include "traces/digests/golden.h"

namespace presil::regress {

// Stores the digests of the tests that ran clean; the others keep theirs. With `drops`, those of
// tests that are gone go too. Returns a line for each change. Throws Error.
std::string update_goldens(const Suite& suite, const std::vector<Result>& results, bool drops);

// Fails each test on RTL whose data differ from those of the same test on the model, in this run
// or else in its golden, so that they do not become a golden.
void hold_to_the_model(const Suite& suite, const Goldens& goldens, std::vector<Result>& results);

}  // namespace presil::regress
