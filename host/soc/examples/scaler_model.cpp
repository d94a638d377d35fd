// A SystemC model of scaler.sv, which describes the registers.
#include <presil/device.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

class Scaler : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Scaler> registers{"registers"};
  tlm_utils::simple_initiator_socket<Scaler> memory{"memory"};
  sc_core::sc_out<bool> irq{"irq"};

  SC_CTOR(Scaler) {
    registers.register_b_transport(this, &Scaler::access);
    SC_THREAD(work);
    SC_METHOD(drive_irq);
    sensitive << status_changed_;
  }

 private:
  enum Register : std::uint8_t { control, status, source, destination, count, factor, end };
  static constexpr std::uint32_t done = 1;
  static constexpr std::uint32_t busy = 2;
  static constexpr std::uint32_t word_bytes = 4;
  static constexpr std::uint32_t burst_words = 1024;

  void access(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    const std::uint64_t index = payload.get_address() / word_bytes;
    if (index >= end || payload.get_data_length() != word_bytes) {
      return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (payload.is_read()) {
      std::memcpy(payload.get_data_ptr(), &values_[index], word_bytes);
      return;
    }
    std::uint32_t value = 0;
    std::memcpy(&value, payload.get_data_ptr(), word_bytes);
    if (index == control) {
      if ((value & 1) != 0) started_.notify();
    } else if (index == status) {
      set_status(values_[status] & ~(value & done));
    } else {
      values_[index] = value;
    }
  }

  void work() {
    while (true) {
      wait(started_);
      set_status(values_[status] | busy);
      std::uint32_t from = values_[source];
      std::uint32_t to = values_[destination];
      for (std::uint32_t left = values_[count]; left != 0;) {
        std::vector<std::uint32_t> words(std::min(left, burst_words));
        transfer(tlm::TLM_READ_COMMAND, from, words);
        for (std::uint32_t& word : words) word *= values_[factor];
        transfer(tlm::TLM_WRITE_COMMAND, to, words);
        from += words.size() * word_bytes;
        to += words.size() * word_bytes;
        left -= words.size();
      }
      set_status(done);
    }
  }

  void transfer(tlm::tlm_command command, std::uint32_t address,
                std::vector<std::uint32_t>& words) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(words.data()));
    payload.set_data_length(words.size() * word_bytes);
    payload.set_streaming_width(words.size() * word_bytes);
    sc_core::sc_time delay;
    memory->b_transport(payload, delay);
    wait(delay);
  }

  void set_status(std::uint32_t value) {
    values_[status] = value;
    status_changed_.notify();
  }

  // A signal may have only one process that writes it.
  void drive_irq() { irq.write((values_[status] & done) != 0); }

  std::array<std::uint32_t, end> values_{};
  sc_core::sc_event started_;
  sc_core::sc_event status_changed_;
};

PRESIL_DEVICE(Scaler)
