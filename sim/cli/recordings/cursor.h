// A place in a recording, with what it takes to put the event there into words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/fpga/params.h"
#include "sim/cli/recordings/soc_operation.h"
#include "traces/events/names.h"
#include "traces/events/processes.h"
#include "traces/recording/memory_image.h"
#include "traces/recording/reader.h"

namespace presil::recording {

// Each method throws Error as the Reader does.
class Cursor {
 public:
  explicit Cursor(const std::filesystem::path& path) : reader_(path) {}

  // Moves to the next event that has a text.
  const event::Event& next();

  [[nodiscard]] const event::Event& event() const { return *event_; }
  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(event_);
  }
  template <typename... Types>
  [[nodiscard]] bool is_any_of() const {
    return (std::holds_alternative<Types>(*event_) || ...);
  }

  // The event in one line, without its time.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::optional<event::Number> time() const;

  // The operand's first values, as memory holds them now: "1, -2.5, 0, ...".
  [[nodiscard]] std::string values(const event::Operand& operand) const;

  [[nodiscard]] const std::string& path() const { return reader_.path(); }
  [[nodiscard]] event::Number process() const { return processes_.current(); }
  // The operation that is running, or else the next.
  [[nodiscard]] event::Number operation() const { return operation_; }
  // Of the latest Start.
  [[nodiscard]] const event::Operand& output() const { return output_; }
  [[nodiscard]] const event::Operand& table() const { return table_; }  // no name if it has none
  [[nodiscard]] const std::byte* bytes(const event::Operand& operand) const {
    return memory_->at(operand.layout.address);
  }
  SocOperation& soc() { return soc_; }
  [[nodiscard]] const event::Place& place(const event::Span& span) const {
    return sites_.at(span.site);
  }

 private:
  void note(const event::Event& event);

  Reader reader_;
  const event::Event* event_ = nullptr;
  std::optional<MemoryImage> memory_;
  std::vector<event::Place> sites_;
  fpga::Interface interface_ = fpga::Interface::v2;
  event::Operand output_, table_, next_table_;
  std::string table_name_;
  SocOperation soc_;
  event::Processes processes_;
  event::Number operation_ = 1;
  bool operation_ended_ = false;
};

// "0x3c00 (1)"
std::string element_text(std::string_view type, std::uint32_t bits);

}  // namespace presil::recording
