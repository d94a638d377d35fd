// The options that turn a run's events into files, and the sink that feeds those.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/session/settings.h"
#include "traces/digests/digests.h"
#include "traces/recording/writer.h"
#include "traces/timeline/layer_profile.h"
#include "traces/timeline/profile.h"
#include "traces/timeline/timeline.h"
#include "traces/transactions/board_signals.h"

namespace CLI {
class App;
}

namespace presil::cli {

class Outputs final : public event::Sink {
 public:
  void add_to(CLI::App& app);

  [[nodiscard]] std::vector<std::optional<std::string>> files() const {
    return {record_path_, timeline_path_};
  }

  // Opens the files, and tells the processes what to send. Null if no event is wanted. On the
  // model it takes the options for waves out of the settings.
  event::Sink* prepare(Settings& settings);

  void take(const event::Event& event) override;
  void idle() override;

  // Completes the files, and prints the profile. A file keeps its earlier content if writing
  // has failed, or the run has before it used the device.
  void finish(int status);

  // For the report, as JSON.
  [[nodiscard]] std::map<std::string, std::string> members() const;

 private:
  [[nodiscard]] bool has_network() const { return layers_ != nullptr && layers_->has_network(); }
  template <typename T, typename... Arguments>
  T* open(Arguments&&... arguments);

  std::optional<std::string> record_path_;
  std::optional<std::string> timeline_path_;
  bool wants_profile_ = false;
  bool wants_digests_ = false;
  std::vector<std::unique_ptr<event::Sink>> sinks_;
  recording::Writer* recorder_ = nullptr;
  Timeline* timeline_ = nullptr;
  BoardSignals* signals_ = nullptr;
  Profile* profile_ = nullptr;
  LayerProfile* layers_ = nullptr;
  Digester* digester_ = nullptr;
  bool failed_ = false;
  bool device_was_used_ = false;
};

}  // namespace presil::cli
