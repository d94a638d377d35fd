// Sums up each layer of a network on an FPGA board: its time, and how much of the array it used.
// Operations are one layer if they do the same to the same buffers.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "traces/events/events.h"

namespace presil {

class LayerProfile final : public event::Sink {
 public:
  // The operations of any further layers are summed up in one more row.
  static constexpr std::size_t max_layers = 1000;

  void take(const event::Event& event) override;

  // Has there been a convolution or a pooling?
  [[nodiscard]] bool has_network() const { return has_network_; }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

 private:
  using Number = event::Number;
  using Key = std::tuple<std::string, Number, Number>;  // function, second input, output

  struct Row {
    Number first_operation = 0;
    std::string engine;
    std::string function;
    Number calls = 0;
    Number time = 0;
    Number multiply_adds = 0;
    Number peak_multiply_adds = 0;  // what its engine could have done in that time

    [[nodiscard]] double array_use() const;
  };

  void begin(const event::Start& start);
  void end(const event::Finish& finish);

  std::vector<Row> rows_;  // in the order of their first operations
  std::map<Key, std::size_t> index_;
  std::size_t running_ = 0;
  event::Layer layer_;
  Number period_ = 0;
  bool has_network_ = false;
};

}  // namespace presil
