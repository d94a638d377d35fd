// A model of summer.sv. SUMMER_STYLE says how it passes time, or what it does wrong.
#include <presil/device.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <cstring>
#include <deque>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

#include "testbench/board/soc/programs/summer.h"

namespace {

using sc_core::sc_time;

class Summer : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<Summer> registers{"registers"};
  tlm_utils::simple_initiator_socket<Summer, 64> memory{"memory"};
  sc_core::sc_out<bool> irq;
  std::optional<sc_core::sc_in<bool>> clock, reset;
  std::optional<sc_core::sc_in<int>> number;

  SC_CTOR(Summer) {
    registers.register_b_transport(this, &Summer::access);
    if (style_ == "throws_at_once") throw std::runtime_error("no licence");
    if (style_ == "clocked") {
      clock.emplace("clk");
      reset.emplace("rst_n");
    }
    if (style_ == "unbound") number.emplace("number");
    SC_THREAD(work);
    SC_METHOD(drive_irq);
    sensitive << changed_;
  }

 private:
  struct Job {
    std::uint32_t source, destination, count;
  };

  static std::string chosen_style() {
    const char* style = std::getenv("SUMMER_STYLE");
    return style != nullptr ? style : "timed";
  }

  void access(int /*binding*/, tlm::tlm_generic_payload& payload, sc_time& delay) {
    const std::uint64_t index = payload.get_address() / 4;
    std::uint32_t value = 0;
    if (payload.is_write()) {
      std::memcpy(&value, payload.get_data_ptr(), sizeof value);
      write(index, value);
    } else {
      value = read(index);
      std::memcpy(payload.get_data_ptr(), &value, sizeof value);
    }
    if (style_ == "timed") wait(std::exchange(delay, sc_time()) + sc_time(25, sc_core::SC_NS));
    if (style_ != "forgets_response") payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  std::uint32_t read(std::uint64_t index) {
    if (index == summer::control) return std::exchange(is_done_, false) ? 1 : 0;
    if (index == summer::count) return given_.count;
    if (index == summer::finished) return finished_;
    return index == summer::sums ? sums_.at(first_sum_++ % sums_.size()) : 0;
  }

  void write(std::uint64_t index, std::uint32_t value) {
    if (index == summer::source) given_.source = value;
    if (index == summer::destination) given_.destination = value;
    if (index == summer::count) given_.count = value;
    if (index == summer::interrupt_enable) is_enabled_ = value != 0;
    if (index == summer::finished) is_pending_ = false;
    changed_.notify();
    if (index != summer::control) return;
    if (style_ == "untimed") return run(given_);
    if (style_ == "never_answers") wait(sc_core::sc_event());
    jobs_.push_back(given_);
  }

  void work() {
    if (reset) wait(reset->posedge_event());
    while (true) {
      while (jobs_.empty()) wait(changed_);
      if (style_ == "reports") SC_REPORT_ERROR("summer", "the queue is broken");
      while (style_ == "spins") std::this_thread::yield();
      if (style_ == "stops") sc_core::sc_stop();
      if (style_ == "crashes") std::abort();
      run(jobs_.front());
      jobs_.pop_front();
    }
  }

  void run(Job job) {
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < job.count; ++i) {
      std::uint32_t word = 0;
      transfer(tlm::TLM_READ_COMMAND, job.source + (4 * i), word);
      sum += word;
      transfer(tlm::TLM_WRITE_COMMAND, job.destination + (4 * i), sum);
    }
    sums_.at(finished_++ % sums_.size()) = sum;
    is_done_ = is_pending_ = true;
    changed_.notify();
  }

  // As the low half of 64 bits, with byte enables.
  void transfer(tlm::tlm_command command, std::uint32_t address, std::uint32_t& word) {
    std::uint64_t data = word | 0xBAD0'0000'0000;
    std::array<unsigned char, 8> enables{0xFF, 0xFF, 0xFF, 0xFF};
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&data));
    payload.set_data_length(sizeof data);
    payload.set_byte_enable_ptr(enables.data());
    payload.set_byte_enable_length(enables.size());
    sc_time delay;
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_assert(memory->nb_transport_fw(payload, phase, delay) == tlm::TLM_COMPLETED);
    word = static_cast<std::uint32_t>(data);
    if (clock) wait(clock->posedge_event());
    if (style_ == "timed") wait(delay);
    if (style_ == "slow") wait(3 * delay);
  }

  void drive_irq() { irq.write(is_pending_ && is_enabled_); }

  std::string style_ = chosen_style();
  sc_core::sc_event changed_;
  Job given_{};
  std::deque<Job> jobs_;
  std::array<std::uint32_t, 4> sums_{};
  std::uint32_t first_sum_ = 0;
  std::uint32_t finished_ = 0;
  bool is_done_ = false;
  bool is_pending_ = false;
  bool is_enabled_ = false;
};

}  // namespace

PRESIL_DEVICE(Summer)
