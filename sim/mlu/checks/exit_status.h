// Makes a program that runs without `presil run` exit with 66 after an error, also if it ends with
// _exit or quick_exit, which run no exit handlers.
#pragma once

namespace presil::mlu {

// From now on this process exits with 66 in place of 0. Returns false if Linux does not allow that.
[[nodiscard]] bool replace_exit_status_zero();

}  // namespace presil::mlu
