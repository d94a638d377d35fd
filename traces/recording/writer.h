// Stores events as a recording. A record ends with each operation.
#pragma once

#include <memory>

#include "traces/events/events.h"
#include "util/os/output_file.h"

struct ZSTD_CCtx_s;

namespace presil::recording {

// The file takes its name with the End event. That of a run which was ended from outside replaces
// no earlier one.
class Writer final : public event::Sink {
 public:
  explicit Writer(const std::filesystem::path& path);

  void take(const event::Event& event) override;
  void idle() override;

  // Empty unless the recording has stayed beside an earlier one.
  [[nodiscard]] const std::filesystem::path& other_name() const { return other_name_; }

 private:
  void end_record();

  OutputFile file_;
  std::filesystem::path other_name_;
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> packer_;
  std::unique_ptr<char[]> events_;
  std::unique_ptr<char[]> packed_;
  std::size_t event_bytes_ = 0;
  std::uint64_t records_ = 0;
};

}  // namespace presil::recording
