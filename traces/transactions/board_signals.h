// The waves of a run on the models: registers, engines and the bus, or each MLU core's streams.
#pragma once

#include "traces/events/names.h"
#include "traces/transactions/change_list.h"
#include "util/os/number_range.h"

namespace presil {

// The file is written with the End event.
class BoardSignals final : public event::Sink {
 public:
  BoardSignals(std::filesystem::path path, std::vector<std::string> scopes, NumberRange operations);

  void take(const event::Event& event) override;

  // A line for the user, if the file is not all that was asked for.
  [[nodiscard]] std::string note() const;

 private:
  using Number = event::Number;

  void on(const event::Board& board);
  void on(const event::Write& write);
  void on(const event::Read& read);
  void on(const event::Memory& /*memory*/) {}
  void on(const event::Process& /*process*/) {}
  void on(const event::OwnScale& /*scale*/) {}
  void on(const event::Layer& layer) { table_bytes_ = layer.table.layout.data_bytes(); }
  void on(const event::Start& start);
  void on(const event::Finish& finish);
  void on(const event::ControlCheck& /*check*/) {}
  void on(const event::Site& site) { sites_.emplace_back(site); }
  void on(const event::Launch& launch);
  void on(const event::Span& span);
  void on(const event::Return& done);
  void on(const event::Copy& copy);
  void on(const event::BoardPath& /*path*/) {}
  void on(const event::Device& device);
  void on(const event::Begin& begin);
  void on(const event::Access& it);
  void on(const event::CpuData& /*data*/) {}
  void on(const event::DeviceData& data);
  void on(const event::Line& line);
  void on(const event::Settled& /*settled*/) {}
  void on(const event::Traffic& traffic);
  void on(const event::Done& /*done*/) {}
  void on(const event::End& end);

  void group_cores();
  void enter(Number operation, Number time);
  void set(std::string_view path, std::uint32_t bits, Number time, ChangeList::Value value);
  void set_interrupt(Number time, Number value);
  template <typename Access>
  void access(std::string_view verb, const Access& it);
  std::string free_row(const std::string& path, Number start, Number end);

  std::filesystem::path path_;
  std::string where_to_look_;
  std::string text_;  // saves an allocation for each access
  NumberRange operations_;
  ChangeList changes_;
  std::vector<waves::Group> groups_;
  Number processes_ = 0;
  std::string prefix_;
  Number period_ = 1;
  Number operation_ = 1;  // that is running, or else the next
  Number interrupt_ = 0;
  std::map<std::string, Number> registers_;
  std::string running_;  // the scope of the engine, or the kernel's name
  Number launched_ = 0;
  std::map<std::string, Number> row_ends_;
  std::vector<event::Place> sites_;
  std::map<Number, std::string> core_scopes_;
  std::vector<std::string> devices_;  // their scopes
  event::Number table_bytes_ = 0;     // of the operation that starts next
};

}  // namespace presil
