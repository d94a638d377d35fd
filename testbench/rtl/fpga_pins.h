// The ports of presil's FPGA design as a struct, for tests that drive or change them by name.
#pragma once

#include <array>
#include <cstdint>

// X(name, type), without the clock.
// clang-format off
#define PRESIL_RTL_INPUTS(X) \
  X(rst_ni, Small) \
  X(s_axi_awvalid, Small) X(s_axi_awaddr, Word) X(s_axi_wvalid, Small) \
  X(s_axi_wdata, Long) X(s_axi_wstrb, Small) X(s_axi_bready, Small) \
  X(s_axi_arvalid, Small) X(s_axi_araddr, Word) X(s_axi_rready, Small) \
  X(m_axi_arready, Small) X(m_axi_awready, Small) X(m_axi_wready, Small) \
  X(m_axi_rvalid, Small) X(m_axi_rid, Small) X(m_axi_rdata, Data) \
  X(m_axi_rresp, Small) X(m_axi_rlast, Small) \
  X(m_axi_bvalid, Small) X(m_axi_bid, Small) X(m_axi_bresp, Small)

#define PRESIL_RTL_OUTPUTS(X) \
  X(irq_o, Small) \
  X(s_axi_awready, Small) X(s_axi_wready, Small) X(s_axi_bvalid, Small) \
  X(s_axi_bresp, Small) X(s_axi_arready, Small) X(s_axi_rvalid, Small) \
  X(s_axi_rdata, Long) X(s_axi_rresp, Small) \
  X(m_axi_arvalid, Small) X(m_axi_arid, Small) X(m_axi_araddr, Word) \
  X(m_axi_arlen, Small) X(m_axi_arsize, Small) X(m_axi_arburst, Small) \
  X(m_axi_awvalid, Small) X(m_axi_awid, Small) X(m_axi_awaddr, Word) \
  X(m_axi_awlen, Small) X(m_axi_awsize, Small) X(m_axi_awburst, Small) \
  X(m_axi_wvalid, Small) X(m_axi_wdata, Data) X(m_axi_wstrb, Long) \
  X(m_axi_wlast, Small) X(m_axi_rready, Small) X(m_axi_bready, Small)
// clang-format on

namespace presil::fpga::test {

using Small = std::uint8_t;
using Word = std::uint32_t;
using Long = std::uint64_t;
using Data = std::array<std::uint8_t, 16>;

struct Pins {
#define PRESIL_RTL_MEMBER(name, type) type name{};
  PRESIL_RTL_INPUTS(PRESIL_RTL_MEMBER)
  PRESIL_RTL_OUTPUTS(PRESIL_RTL_MEMBER)
#undef PRESIL_RTL_MEMBER
};

}  // namespace presil::fpga::test
