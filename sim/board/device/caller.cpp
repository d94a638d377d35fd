#include "sim/board/device/caller.h"

#include <sys/uio.h>

#include <cstring>

#include "sim/board/memory/range.h"

namespace presil::fpga {
namespace {

template <auto Transfer>
bool transfer(pid_t thread, std::uintptr_t address, std::span<const std::byte> bytes) {
  const iovec ours{const_cast<std::byte*>(bytes.data()), bytes.size()};
  const iovec theirs{reinterpret_cast<void*>(address), bytes.size()};
  return Transfer(thread, &ours, 1, &theirs, 1, 0) == std::ssize(bytes);
}

}  // namespace

const Stack& Caller::stack() {
  if (stack_ == nullptr) {
    stack_ = &unwinder_.unwind(
        pc_, trap_ != nullptr ? trap_->uc_mcontext.gregs[REG_RSP] : host_.stack_pointer);
  }
  return *stack_;
}

void Caller::report(Finding finding) {
  if (finding.stack.empty()) finding.stack = stack();
  if (reporter_.report(finding) && finding.severity == Severity::error) host_.stop_debugger = true;
}

void Caller::end_run(Finding finding) {
  host_.flush_output();
  finding.final = true;
  report(std::move(finding));
  throw RunEnded();
}

// The page of the stack that the call came from is sure to be there, and holds most arguments.
bool Caller::is_near_the_call(std::uintptr_t address, std::size_t bytes) const {
  const std::uintptr_t end = round_up(host_.stack_pointer + 1, page_bytes);
  return address >= host_.stack_pointer && address < end && bytes <= end - address;
}

bool Caller::read(std::uintptr_t address, std::span<std::byte> bytes) const {
  if (!is_near_the_call(address, bytes.size()))
    return transfer<process_vm_readv>(thread(), address, bytes);
  std::memcpy(bytes.data(), reinterpret_cast<const void*>(address), bytes.size());
  return true;
}

bool Caller::write(std::uintptr_t address, std::span<const std::byte> bytes) const {
  if (!is_near_the_call(address, bytes.size()))
    return transfer<process_vm_writev>(thread(), address, bytes);
  std::memcpy(reinterpret_cast<void*>(address), bytes.data(), bytes.size());
  return true;
}

}  // namespace presil::fpga
