// The program's accesses that reach the board: by an instruction that has trapped, by a system call
// on a buffer, or by a kernel driver in its name. Each works on the caller's request.
#pragma once

#include <map>

#include "sim/board/device/system.h"

namespace presil::fpga {

class CpuAccesses {
 public:
  explicit CpuAccesses(System& board) : board_(board), caller_(board.caller()) {}

  // ---- link::Call describes these.
  link::Access load();
  link::Access store();
  link::Access overwrite();
  link::Access probe();
  link::Access open_page();
  bool prepare_for_syscall();
  void finish_syscall();

  // Was the latest fault of the caller's process reported as a finding of its own?
  [[nodiscard]] bool has_explained_fault() const { return explained_for_ == caller_.process(); }

  // ---- For a kernel driver. Each is false where the program itself could not access the bytes.
  bool read_argument(std::span<std::byte> bytes);
  // For eight bytes that an ioctl's argument points at. Unless they are at hand, the ioctl must
  // return what ask_for_word() gives, before it does anything. The client then repeats it with
  // them.
  [[nodiscard]] bool has_word(std::uint64_t address) const;
  long ask_for_word(std::uint64_t address);
  bool read_word(std::uint64_t address, std::span<std::byte, 8> bytes);
  // Outside a buffer the copy is made after the answer, and KernelDriver::on_bad_pointer follows.
  bool copy_to_program(std::uint64_t address, std::span<const std::byte> bytes);

 private:
  // A part of a buffer, in offsets.
  struct Part {
    Buffer& buffer;
    Range range;
  };
  // The code that traps: some neighbouring instructions, under one caller.
  struct Site {
    std::uint32_t traps = 0;
    bool has_given_up = false;
  };

  [[nodiscard]] Range asked() const;
  [[nodiscard]] const Mapping* mapping_for(int protection) const;
  [[nodiscard]] std::vector<Part> parts_of(Range addresses, int protection) const;
  [[nodiscard]] static Part part_of(const Mapping& mapping, Range addresses);
  [[nodiscard]] std::span<const std::byte> sent_words() const;
  [[nodiscard]] std::optional<link::ProgramWord> sent_word(std::uint64_t address) const;
  bool read_from_buffer(std::uint64_t address, std::span<std::byte> bytes);
  link::Access refuse(int protection);
  bool reads_stale(const Part& part, link::BytesUsed used);
  static void write(const Part& part, std::span<const std::byte> bytes);
  Site& callers_site();
  bool can_afford_trap(const Buffer& buffer);
  void give_up(const Buffer& buffer, std::string_view reason);
  void open_ahead(const Part& part);
  void share_end_pages(const Part& part);

  System& board_;
  Caller& caller_;
  // By the return address, and the instruction that trapped first.
  std::map<std::pair<std::uintptr_t, std::uintptr_t>, Site> sites_;
  const Buffer* opened_buffer_ = nullptr;  // which open_ahead has opened last, and where
  Range opened_pages_;
  const Process* explained_for_ = nullptr;
};

}  // namespace presil::fpga
