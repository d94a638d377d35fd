// What presil_findings.h tells a program about its own errors.
#pragma once

#include "models/base/finding.h"

namespace presil::mlu {

void count_error(const Finding& finding);

}  // namespace presil::mlu
