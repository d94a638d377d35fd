// The router and the DRAM through their sockets, and the checker that watches those.
#include "models/soc/dram.h"
#include "models/soc/router.h"
#include "testbench/models/soc/tlm_bench.h"

namespace presil::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using namespace tlm;

// Both initiators see `low` at 0x1000. Only the first sees `high`, and only half of it, at 0x8000.
// That has two blocks side by side, of 0x100 bytes each.
class Soc : public testing::Test, public TlmBench {
 protected:
  Soc() {
    connect("first_in", first.socket, router.from_initiators[0]);
    connect("second_in", second.socket, router.from_initiators[1]);
    connect("low_out", router.to_targets[0], low.socket);
    connect("high_out", router.to_targets[1], high.socket);
    router.map(0, 0x1000, 0x2000);
    router.map_for(0, 1, 0x8000, 0x180);
  }

  soc::Dram::Block block_at(std::uint64_t address) {
    if (address >= 0x200) return {};
    return {address / 0x100 * 0x100, blocks[address / 0x100].data(), 0x100};
  }

  static Bytes read(Initiator& initiator, std::uint64_t address, std::size_t bytes) {
    Transaction transaction(TLM_READ_COMMAND, address, Bytes(bytes, 0xEE));
    EXPECT_EQ(initiator.send(transaction), TLM_OK_RESPONSE);
    return transaction.data;
  }

  std::array<Bytes, 2> blocks{Bytes(0x100, 1), Bytes(0x100, 2)};
  Initiator first{"first"}, second{"second"};
  soc::Router router{"router", 2, 2};
  soc::Dram low{"low", 0x1000, ns(10)};
  soc::Dram high{"high", [this](std::uint64_t address) { return block_at(address); }, ns(30)};
};

TEST_F(Soc, EachAddressReachesItsTargetWithItsLatency) {
  run([&] {
    EXPECT_EQ(first.send({TLM_WRITE_COMMAND, 0x1FFE, {7, 8}}), TLM_OK_RESPONSE);
    EXPECT_THAT(read(second, 0x1FFD, 3), ElementsAre(0, 7, 8));
    EXPECT_EQ(first.send({TLM_WRITE_COMMAND, 0x80FF, {5, 6}}), TLM_OK_RESPONSE);
    EXPECT_THAT(read(first, 0x80FE, 4), ElementsAre(1, 5, 6, 2));
    EXPECT_EQ(blocks[1][0], 6);
    EXPECT_EQ(first.ahead, ns(70));
    EXPECT_EQ(second.ahead, ns(10));
    EXPECT_EQ(sc_time_stamp(), ns(0));
  });
}

TEST_F(Soc, AnAccessWhereNothingIsChangesNothing) {
  run([&] {
    for (const std::uint64_t address : {0x0UL, 0xFFFUL, 0x1FFFUL, 0x2000UL, 0x817FUL, ~0UL}) {
      EXPECT_EQ(first.send({TLM_WRITE_COMMAND, address, {9, 9}}), TLM_ADDRESS_ERROR_RESPONSE);
    }
    EXPECT_EQ(second.send({TLM_READ_COMMAND, 0x8000, {0}}), TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_THAT(read(first, 0x1FFF, 1), ElementsAre(0));
    EXPECT_EQ(blocks[1], Bytes(0x100, 2));
  });
}

TEST_F(Soc, ByteEnablesAndStreamingAreCarriedOut) {
  run([&] {
    Transaction masked(TLM_WRITE_COMMAND, 0x1000, {1, 2, 3, 4, 5});
    masked.enable({0xFF, 0});
    first.send(masked);
    EXPECT_THAT(read(first, 0x1000, 5), ElementsAre(1, 0, 3, 0, 5));

    Transaction stream(TLM_WRITE_COMMAND, 0x1FFE, {1, 2, 3, 4, 5});
    stream.set_streaming_width(2);
    EXPECT_EQ(first.send(stream), TLM_OK_RESPONSE);
    Transaction both(TLM_READ_COMMAND, 0x1FFE, Bytes(6, 9));
    both.set_streaming_width(2);
    both.enable({0xFF, 0xFF, 0});
    first.send(both);
    EXPECT_THAT(both.data, ElementsAre(5, 4, 9, 4, 5, 9));

    EXPECT_EQ(first.send({TLM_IGNORE_COMMAND, 0x1000, {8}}), TLM_OK_RESPONSE);
    EXPECT_THAT(read(first, 0x1000, 1), ElementsAre(1));
  });
}

TEST_F(Soc, DebugTransportStopsWhereTheWindowOrTheMemoryEnds) {
  run([&] {
    const auto debug_write = [&](std::uint64_t address) {
      Transaction transaction(TLM_WRITE_COMMAND, address, Bytes(8, 3));
      return first.socket->transport_dbg(transaction);
    };
    EXPECT_EQ(debug_write(0x817D), 3);
    EXPECT_EQ(Bytes(&blocks[1][0x7C], &blocks[1][0x81]), Bytes({2, 3, 3, 3, 2}));
    EXPECT_EQ(debug_write(0x1FFB), 5);
    EXPECT_EQ(debug_write(0x80FC), 8);
    EXPECT_EQ(debug_write(0x4000), 0);
  });
}

TEST_F(Soc, DmiIsTranslatedAndCutToTheWindow) {
  run([&] {
    tlm_dmi grant;
    const auto ask = [&](std::uint64_t address) {
      Transaction request(TLM_WRITE_COMMAND, address, {});
      grant.init();
      return first.socket->get_direct_mem_ptr(request, grant);
    };
    ASSERT_TRUE(ask(0x8110));
    EXPECT_EQ(grant.get_dmi_ptr(), blocks[1].data());
    EXPECT_EQ(grant.get_start_address(), 0x8100);
    EXPECT_EQ(grant.get_end_address(), 0x817F);
    EXPECT_EQ(grant.get_write_latency(), ns(30));
    EXPECT_FALSE(ask(0x2000));
    EXPECT_FALSE(ask(0x4000));

    high.invalidate(0x180, 0x80);
    EXPECT_THAT(first.invalidated, IsEmpty());
    high.invalidate(0x100, ~0ULL);
    low.set_latency(ns(10));
    low.set_latency(ns(20));
    EXPECT_THAT(first.invalidated, ElementsAre(Pair(0x8100, 0x817F), Pair(0x1000, 0x2FFF)));
    EXPECT_THAT(second.invalidated, ElementsAre(Pair(0x1000, 0x2FFF)));
  });
}

TEST_F(Soc, ABadWindowIsRefused) {
  const auto refusal = [&](std::size_t target, std::uint64_t base, std::uint64_t bytes) {
    try {
      router.map(target, base, bytes);
    } catch (const sc_core::sc_report& report) {
      return std::string(report.get_msg());
    }
    return std::string();
  };
  EXPECT_THAT(refusal(1, 0x2FFF, 1), HasSubstr("overlaps the one at 0x1000"));
  EXPECT_THAT(refusal(1, 0x4000, 0), HasSubstr("is empty"));
  EXPECT_THAT(refusal(1, ~0ULL, 2), HasSubstr("past the last address"));
  EXPECT_THAT(refusal(2, 0x4000, 1), HasSubstr("does not have"));
  EXPECT_EQ(refusal(1, 0x3000, 1), "");
}

// It breaks a rule in each of its interfaces.
struct BadTarget : sc_core::sc_module {
  explicit BadTarget(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &BadTarget::b_transport);
    socket.register_transport_dbg(this, &BadTarget::transport_dbg);
    socket.register_get_direct_mem_ptr(this, &BadTarget::get_direct_mem_ptr);
  }
  void b_transport(tlm_generic_payload& payload, sc_time& delay) {
    ++*payload.get_data_ptr();
    delay = {};
  }
  unsigned transport_dbg(tlm_generic_payload& payload) {
    wait(ns(1));
    return payload.get_data_length() + 1;
  }
  bool get_direct_mem_ptr(tlm_generic_payload& /*payload*/, tlm_dmi& grant) {
    grant.set_end_address(0);
    return true;
  }

  tlm_utils::simple_target_socket<BadTarget, 64> socket{"socket"};
};

class Checker : public testing::Test, public TlmBench {
 protected:
  Initiator initiator{"initiator"};
  BadTarget target{"target"};
};

TEST_F(Checker, FiresOnEitherSide) {
  connect("c", initiator.socket, target.socket);
  run([&] {
    Transaction transaction(TLM_WRITE_COMMAND, 4, {1});
    transaction.set_streaming_width(0);
    transaction.set_dmi_allowed(true);
    initiator.ahead = ns(5);
    initiator.send(transaction);
    initiator.socket->transport_dbg(transaction);
    tlm_dmi grant;
    initiator.socket->get_direct_mem_ptr(transaction, grant);
    EXPECT_THAT(
        std::exchange(violations, {}),
        ElementsAre("c: a request has no DMI hint", "c: the streaming width is not 0",
                    "c: a target responds", "c: time does not go back",
                    "c: a target changes only the enabled bytes of a read",
                    "c: transport_dbg does not wait", "c: transport_dbg stays within the length",
                    "c: a DMI answer covers the address",
                    "c: a DMI grant has a pointer and an access"));
  });
}

}  // namespace
}  // namespace presil::test
