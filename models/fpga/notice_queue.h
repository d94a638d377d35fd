// Keeps what the accelerator says inside SystemC, for an observer that is called outside it.
#pragma once

#include <variant>
#include <vector>

#include "models/fpga/accelerator_setup.h"

namespace presil::fpga {

class NoticeQueue final : public Listener {
 public:
  void on_start(const Operation& operation) override {
    ++unfinished_operations_;
    notices_.emplace_back(std::in_place_type<Started>, operation);
  }
  void on_finish(const Operation& operation, std::uint64_t cycles, bool bus_error) override {
    --unfinished_operations_;
    notices_.emplace_back(std::in_place_type<Finished>, operation, cycles, bus_error);
  }
  void on_finding(Finding finding, std::uint64_t operation) override {
    notices_.emplace_back(std::in_place_type<Found>, std::move(finding), operation);
  }
  void on_exception(std::exception_ptr exception) override { notices_.emplace_back(exception); }

  [[nodiscard]] bool empty() const { return notices_.empty(); }
  [[nodiscard]] std::size_t unfinished_operations() const { return unfinished_operations_; }

  // In order. If the observer throws, or the core did, the later ones stay for the next call.
  void deliver_to(Observer& observer) {
    while (!notices_.empty()) {
      Notice notice = std::move(notices_.front());
      notices_.erase(notices_.begin());
      if (const auto* started = std::get_if<Started>(&notice)) {
        observer.on_start(started->operation);
      } else if (const auto* finished = std::get_if<Finished>(&notice)) {
        observer.on_finish(finished->operation, finished->cycles, finished->bus_error);
      } else if (auto* found = std::get_if<Found>(&notice)) {
        observer.on_finding(std::move(found->finding), found->operation);
      } else {
        std::rethrow_exception(std::get<std::exception_ptr>(notice));
      }
    }
  }

 private:
  struct Started {
    Operation operation;
  };
  struct Finished {
    Operation operation;
    std::uint64_t cycles;
    bool bus_error;
  };
  struct Found {
    Finding finding;
    std::uint64_t operation;
  };
  using Notice = std::variant<Started, Finished, Found, std::exception_ptr>;

  std::vector<Notice> notices_;
  std::size_t unfinished_operations_ = 0;
};

}  // namespace presil::fpga
