#include "traces/timeline/layer_profile.h"

#include <fmt/format.h>

#include <utility>

#include "util/os/json_text.h"
#include "util/os/units.h"

namespace presil {

double LayerProfile::Row::array_use() const { return share(multiply_adds, peak_multiply_adds); }

void LayerProfile::take(const event::Event& event) {
  std::visit(event::Overload{[&](const event::Board& board) { period_ = board.period; },
                             [&](const event::Layer& layer) {
                               layer_ = layer;
                               has_network_ = true;
                             },
                             [&](const event::Start& start) { begin(start); },
                             [&](const event::Finish& finish) { end(finish); }, [](const auto&) {}},
             event);
}

void LayerProfile::begin(const event::Start& start) {
  Key key{start.function, start.y.layout.address, start.output.layout.address};
  if (const auto found = index_.find(key); found != index_.end()) {
    running_ = found->second;
  } else if (rows_.size() < max_layers) {
    running_ = index_[std::move(key)] = rows_.size();
    rows_.push_back({start.number, std::string(start.engine), std::string(start.function)});
  } else {
    running_ = max_layers;
    if (rows_.size() == max_layers) rows_.push_back({start.number, "", "all further layers"});
  }
}

void LayerProfile::end(const event::Finish& finish) {
  const event::Layer layer = std::exchange(layer_, {});
  Row& row = rows_.at(running_);
  ++row.calls;
  row.time += finish.cycles * period_;
  row.multiply_adds += layer.multiply_adds;
  row.peak_multiply_adds += layer.peak_multiply_adds * finish.cycles;
}

std::string LayerProfile::text() const {
  Number time = 0;
  Number operations = 0;
  for (const Row& row : rows_) {
    time += row.time;
    operations += row.calls;
  }
  std::string text = fmt::format("presil: profile of {}: {} in {}, by the assumed timing\n",
                                 counted(rows_.size(), "layer"), duration_text(time),
                                 counted(operations, "operation"));
  const auto say = std::back_inserter(text);
  fmt::format_to(say, "  {:>6} {:>6} {:>10} {:>6} {:>6}  layer\n", "first", "calls", "time",
                 "share", "array");
  for (const Row& row : rows_) {
    const std::string use =
        row.peak_multiply_adds == 0 ? "" : fmt::format("{:.0f}%", 100 * row.array_use());
    fmt::format_to(say, "  {:>6} {:>6} {:>10} {:5.1f}% {:>6}  {}\n", row.first_operation, row.calls,
                   duration_text(row.time), 100 * share(row.time, time), use, row.function);
  }
  return text;
}

std::string LayerProfile::json() const {
  std::vector<std::string> objects;
  objects.reserve(rows_.size());
  for (const Row& row : rows_) {
    objects.push_back(
        fmt::format(R"({{"first_operation":{},"engine":{},"function":{},"calls":{},"ns":{},)"
                    R"("multiply_adds":{},"array_use":{}}})",
                    row.first_operation, json_text(row.engine), json_text(row.function), row.calls,
                    row.time / 1000, row.multiply_adds, row.array_use()));
  }
  return fmt::format("[{}]", fmt::join(objects, ","));
}

}  // namespace presil
