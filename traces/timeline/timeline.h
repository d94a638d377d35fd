// Writes events in the Trace Event format, which Perfetto opens.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "traces/events/events.h"
#include "util/os/output_file.h"

namespace presil {

// The file takes its name with the End event.
class Timeline final : public event::Sink {
 public:
  // Perfetto opens little more in a browser. Later operations come without their details.
  static constexpr std::uint64_t max_details = 2'000'000;

  explicit Timeline(const std::filesystem::path& path);

  void take(const event::Event& event) override;

  [[nodiscard]] std::uint64_t details_left_out() const {
    return details_ - std::min(details_, max_details);
  }

 private:
  struct Track {
    event::Number group;  // 0 for the board itself, and then the cores
    event::Number index;
    auto operator<=>(const Track&) const = default;
  };
  struct Interval {
    event::Number start, end;
  };
  // As JSON.
  struct Site {
    std::string builtin, source;
  };
  // An operation that has begun, as JSON.
  struct Open {
    event::Number start = 0;
    std::string track, name, arguments;
  };

  void on(const event::Board& board);
  void on(const event::Write& write);
  void on(const event::Read& read);
  void on(const event::Memory& /*memory*/) {}
  void on(const event::Process& /*process*/) {}
  void on(const event::OwnScale& /*scale*/) {}
  void on(const event::ControlCheck& /*check*/) {}
  void on(const event::Layer& layer) { table_bytes_ = layer.table.layout.data_bytes(); }
  void on(const event::Start& start);
  void on(const event::Finish& finish);
  void on(const event::Site& site);
  void on(const event::Launch& launch);
  void on(const event::Span& span);
  void on(const event::Return& done);
  void on(const event::Copy& copy);
  void on(const event::BoardPath& /*path*/) {}
  void on(const event::Device& device) { devices_.emplace_back(device.name); }
  void on(const event::Begin& begin);
  void on(const event::Access& it);
  void on(const event::CpuData& /*data*/) {}
  void on(const event::DeviceData& /*data*/) {}
  void on(const event::Line& line);
  void on(const event::Settled& /*settled*/) {}
  void on(const event::Traffic& traffic);
  void on(const event::Done& done);
  void on(const event::End& end);

  void access(std::string_view verb, event::Text name, event::Number time,
              const std::string& value);
  void close_lines();
  void close(event::Number time, const std::string& arguments);
  void operation(const std::string& track, Interval interval, std::string_view name,
                 std::string_view arguments);
  void declare(Track track, std::string_view name);
  void slice(Track track, Interval interval, std::string_view name, std::string_view arguments);
  [[nodiscard]] event::Number pid_of(Track track) const;

  OutputFile file_;
  std::string text_;
  std::uint64_t processes_ = 0;
  std::uint64_t details_ = 0;
  std::string board_;
  std::set<Track> declared_;
  std::vector<std::pair<std::string, event::Number>> rows_;  // the board's tracks, and their ends
  std::vector<Site> sites_;
  std::vector<std::string> devices_;
  std::map<event::Number, event::Number> rises_;  // when each device's line went high
  Open open_;
  event::Number latest_ = 0;       // in the open operation
  event::Number table_bytes_ = 0;  // of the operation that starts next
};

}  // namespace presil
