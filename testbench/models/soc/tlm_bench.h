// A SystemC kernel for one test, and an initiator for its thread.
#pragma once

#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <functional>
#include <memory>

#include "models/base/context.h"
#include "testbench/models/soc/protocol_checker.h"

namespace presil::test {

using sc_core::sc_time;
using sc_core::sc_time_stamp;
using Bytes = std::vector<unsigned char>;

inline sc_time ns(double count) { return {count, sc_core::SC_NS}; }

// A plain access to all of `data`.
struct Transaction : tlm::tlm_generic_payload {
  Transaction(tlm::tlm_command command, std::uint64_t address, Bytes bytes)
      : data(std::move(bytes)) {
    set_command(command);
    set_address(address);
    set_data_ptr(data.data());
    set_data_length(data.size());
    set_streaming_width(data.size());
  }

  void enable(Bytes bytes) {
    mask = std::move(bytes);
    set_byte_enable_ptr(mask.data());
    set_byte_enable_length(mask.size());
  }

  Bytes data, mask;
};

// It runs ahead of the kernel by `ahead`, until it synchronizes.
struct Initiator : sc_core::sc_module {
  explicit Initiator(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_invalidate_direct_mem_ptr(this, &Initiator::invalidate);
    socket.register_nb_transport_bw(this, &Initiator::take_response);
  }

  tlm::tlm_response_status send(tlm::tlm_generic_payload& payload) {
    socket->b_transport(payload, ahead);
    return payload.get_response_status();
  }
  tlm::tlm_response_status send(Transaction&& transaction) { return send(transaction); }

  void synchronize() { sc_core::wait(std::exchange(ahead, {})); }

  void invalidate(sc_dt::uint64 first, sc_dt::uint64 last) {
    invalidated.emplace_back(first, last);
  }

  tlm::tlm_sync_enum take_response(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                                   sc_time& delay) {
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    responded.notify(delay);
    return tlm::TLM_COMPLETED;
  }

  tlm_utils::simple_initiator_socket<Initiator, 64> socket{"socket"};
  sc_time ahead;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> invalidated;
  sc_core::sc_event responded;
};

// Derive from it, so that the kernel outlives the modules.
class TlmBench {
 public:
  TlmBench() {
    reports.clear();
    sc_core::sc_report_handler::set_handler(keep_warnings);
  }

  // Through a protocol checker.
  void connect(const char* name, tlm::tlm_initiator_socket<64>& initiator,
               tlm::tlm_target_socket<64>& target) {
    checkers_.push_back(std::make_unique<ProtocolChecker>(name, violations, initiator, target));
  }

  // Runs `body` as a thread, which must end, and then leaves no violation unclaimed.
  void run(const std::function<void()>& body) {
    bool ended = false;
    sc_core::sc_spawn_options options;
    options.set_stack_size(1 << 20);
    sc_core::sc_spawn(
        [&] {
          body();
          ended = true;
        },
        "test", &options);
    sc_core::sc_start();
    EXPECT_TRUE(ended);
    EXPECT_THAT(violations, testing::IsEmpty());
  }

  std::vector<std::string> violations;
  static inline std::vector<std::string> reports;  // each warning, as "type: message"

 private:
  static void keep_warnings(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
    if (report.get_severity() != sc_core::SC_WARNING) {
      return sc_core::sc_report_handler::default_handler(report, actions);
    }
    reports.push_back(std::string(report.get_msg_type()) + ": " + report.get_msg());
  }

  Context context_;
  std::vector<std::unique_ptr<ProtocolChecker>> checkers_;
};

}  // namespace presil::test
