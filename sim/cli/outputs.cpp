#include "sim/cli/outputs.h"

#include <unistd.h>

#include "sim/cli/options.h"
#include "traces/digests/digests_json.h"

namespace presil::cli {

void Outputs::add_to(CLI::App& app) {
  const std::string group = "Traces";
  app.add_option("--record", record_path_, "Store what the device was given and what it answered")
      ->option_text("FILE")
      ->group(group);
  app.add_option("--timeline", timeline_path_, "Write a trace for Perfetto, and print the profile")
      ->option_text("FILE.json")
      ->group(group);
  app.add_flag("--profile", wants_profile_, "Print where the time of each kernel or network goes")
      ->group(group);
  app.add_flag("--digests", wants_digests_, "Add digests and functional coverage to the report")
      ->group(group);
}

template <typename T, typename... Arguments>
T* Outputs::open(Arguments&&... arguments) {
  sinks_.push_back(std::make_unique<T>(std::forward<Arguments>(arguments)...));
  return static_cast<T*>(sinks_.back().get());
}

event::Sink* Outputs::prepare(Settings& settings) {
  if (record_path_) {
    recorder_ = open<recording::Writer>(*record_path_);
    settings.record = true;
    if (!settings.soc.devices.empty()) {
      settings.soc.recorded_path = std::filesystem::proximate(
          settings.board.path, std::filesystem::absolute(*record_path_).parent_path());
    }
  }
  if (timeline_path_) timeline_ = open<Timeline>(*timeline_path_);
  if (timeline_path_ || wants_profile_) {
    profile_ = open<Profile>();
    layers_ = open<LayerProfile>();
  }
  if (!settings.runs_rtl() && !settings.waves.file.empty()) {
    WaveSettings& waves = settings.waves;
    signals_ = open<BoardSignals>(waves.file, waves.scopes, waves.operations.numbers);
    waves = {.last_cycles = waves.last_cycles,
             .cores = waves.cores};  // check_engine_options refuses those
  }
  settings.spans = !sinks_.empty();
  if (wants_digests_) {
    digester_ = open<Digester>();
    settings.digests = true;
  }
  if (sinks_.empty()) return nullptr;
  settings.events = true;
  return this;
}

void Outputs::take(const event::Event& event) {
  device_was_used_ |= !std::holds_alternative<event::Board>(event) &&
                      !std::holds_alternative<event::BoardPath>(event) &&
                      !std::holds_alternative<event::Device>(event);
  failed_ = true;
  for (const auto& sink : sinks_) sink->take(event);
  failed_ = false;
}

void Outputs::idle() {
  failed_ = true;
  for (const auto& sink : sinks_) sink->idle();
  failed_ = false;
}

void Outputs::finish(int status) {
  if (failed_ || (status != 0 && !device_was_used_)) return;
  take(event::End{std::uint64_t(status)});
  std::string text = profile_ != nullptr ? profile_->text() : "";
  if (has_network()) text += layers_->text();
  if (wants_profile_ && text.empty()) {
    text = "presil: no profile: no BANG C kernel ran, and no convolution or pooling\n";
  }
  if (recorder_ != nullptr && !recorder_->other_name().empty()) {
    text +=
        fmt::format("presil: the earlier recording stays, and that of this interrupted run is {}\n",
                    recorder_->other_name().string());
  }
  if (timeline_ != nullptr && timeline_->details_left_out() != 0) {
    text += fmt::format(
        "presil: the timeline has every operation, but only the first {} of {} details\n",
        Timeline::max_details, Timeline::max_details + timeline_->details_left_out());
  }
  write_all(STDERR_FILENO, signals_ != nullptr ? text + signals_->note() : text);
}

std::map<std::string, std::string> Outputs::members() const {
  std::map<std::string, std::string> members;
  if (profile_ != nullptr) members["profile"] = profile_->json();
  if (has_network()) members["layers"] = layers_->json();
  if (digester_ != nullptr) members["digests"] = to_json(digester_->digests());
  return members;
}

}  // namespace presil::cli
