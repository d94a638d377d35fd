// A digest of what one device's registers gave, which leaves out what depends on timing alone: the
// early answers of a poll, and whatever was read while the device was still working. Goldens store
// it, so how it is computed must never change.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace presil::soc_board {

class ReadDigest {
 public:
  void on_read(std::uint64_t offset, const std::string& value);
  // The device has used memory or raised its interrupt.
  void on_work() {
    if (has_new_reads_) forget_reads();
  }
  void on_write();
  // Of the reads since the last call.
  std::uint64_t take();

 private:
  // Since the last write.
  struct Register {
    std::string value;          // the latest
    std::uint64_t changes = 0;  // of that
    std::uint64_t earlier = 0;  // a digest of the values before it
    bool has_repeated_first = false;
    bool is_polled = false;  // the device has worked between its reads
    bool counts = true;      // it has been read since
  };

  void forget_reads();

  std::map<std::uint64_t, Register> registers_;
  bool has_new_reads_ = false;
  std::uint64_t digest_ = 0;
};

}  // namespace presil::soc_board
