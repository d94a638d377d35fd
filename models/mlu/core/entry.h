// How a function that compiled kernels call enters the simulator.
#pragma once

#include "models/mlu/core/machine.h"

namespace presil::mlu {

// Ends the process with a message: the host has called device code.
[[noreturn]] void called_from_host();

// Calls work(core) for the running core, and stops the launch if it throws FinalFinding. `frame` is
// that of the function that the kernel called.
template <typename Work>
[[gnu::always_inline]] inline auto enter(const void* frame, Work work) {
  if (presil_mlu_core == nullptr) [[unlikely]]
    called_from_host();
  Core& core = *static_cast<Core*>(presil_mlu_core);
  core.entry_frame = frame;
  std::optional<Finding> finding;
  try {
    const auto result = work(core);
    core.entry_frame = nullptr;
    return result;
  } catch (FinalFinding& caught) {
    finding = std::move(caught.finding);
  }
  core.machine().stop(core, std::move(*finding));
}

// The same from that function itself, which must have a frame pointer.
template <typename Work>
[[gnu::always_inline]] inline auto enter(Work work) {
  return enter(__builtin_frame_address(0), work);
}

}  // namespace presil::mlu
