// Twenty copies of presil's FPGA design behind the ports of one. All get the same inputs, and each
// output is the AND of theirs, so that Verilator has to simulate every one.
module twenty_fpgas (
  input  logic         clk_i,
  input  logic         rst_ni,
  output logic         irq_o,

  // Registers: AXI4-Lite.
  input  logic         s_axi_awvalid,
  output logic         s_axi_awready,
  input  logic [11:0]  s_axi_awaddr,
  input  logic         s_axi_wvalid,
  output logic         s_axi_wready,
  input  logic [63:0]  s_axi_wdata,
  input  logic [7:0]   s_axi_wstrb,
  output logic         s_axi_bvalid,
  input  logic         s_axi_bready,
  output logic [1:0]   s_axi_bresp,
  input  logic         s_axi_arvalid,
  output logic         s_axi_arready,
  input  logic [11:0]  s_axi_araddr,
  output logic         s_axi_rvalid,
  input  logic         s_axi_rready,
  output logic [63:0]  s_axi_rdata,
  output logic [1:0]   s_axi_rresp,

  // Memory: AXI4.
  output logic         m_axi_arvalid,
  input  logic         m_axi_arready,
  output logic         m_axi_arid,
  output logic [31:0]  m_axi_araddr,
  output logic [7:0]   m_axi_arlen,
  output logic [2:0]   m_axi_arsize,
  output logic [1:0]   m_axi_arburst,
  input  logic         m_axi_rvalid,
  output logic         m_axi_rready,
  input  logic         m_axi_rid,
  input  logic [127:0] m_axi_rdata,
  input  logic [1:0]   m_axi_rresp,
  input  logic         m_axi_rlast,
  output logic         m_axi_awvalid,
  input  logic         m_axi_awready,
  output logic         m_axi_awid,
  output logic [31:0]  m_axi_awaddr,
  output logic [7:0]   m_axi_awlen,
  output logic [2:0]   m_axi_awsize,
  output logic [1:0]   m_axi_awburst,
  output logic         m_axi_wvalid,
  input  logic         m_axi_wready,
  output logic [127:0] m_axi_wdata,
  output logic [15:0]  m_axi_wstrb,
  output logic         m_axi_wlast,
  input  logic         m_axi_bvalid,
  output logic         m_axi_bready,
  input  logic         m_axi_bid,
  input  logic [1:0]   m_axi_bresp
);
  localparam int Copies = 20;

  typedef struct packed {
    logic         irq_o;
    logic         s_axi_awready;
    logic         s_axi_wready;
    logic         s_axi_bvalid;
    logic [1:0]   s_axi_bresp;
    logic         s_axi_arready;
    logic         s_axi_rvalid;
    logic [63:0]  s_axi_rdata;
    logic [1:0]   s_axi_rresp;
    logic         m_axi_arvalid;
    logic         m_axi_arid;
    logic [31:0]  m_axi_araddr;
    logic [7:0]   m_axi_arlen;
    logic [2:0]   m_axi_arsize;
    logic [1:0]   m_axi_arburst;
    logic         m_axi_rready;
    logic         m_axi_awvalid;
    logic         m_axi_awid;
    logic [31:0]  m_axi_awaddr;
    logic [7:0]   m_axi_awlen;
    logic [2:0]   m_axi_awsize;
    logic [1:0]   m_axi_awburst;
    logic         m_axi_wvalid;
    logic [127:0] m_axi_wdata;
    logic [15:0]  m_axi_wstrb;
    logic         m_axi_wlast;
    logic         m_axi_bready;
  } outputs_t;

  outputs_t each[Copies], all;

  for (genvar i = 0; i < Copies; i++) begin : gen_copies
    fpga_top u_copy (
      .irq_o(each[i].irq_o),
      .s_axi_awready(each[i].s_axi_awready),
      .s_axi_wready(each[i].s_axi_wready),
      .s_axi_bvalid(each[i].s_axi_bvalid),
      .s_axi_bresp(each[i].s_axi_bresp),
      .s_axi_arready(each[i].s_axi_arready),
      .s_axi_rvalid(each[i].s_axi_rvalid),
      .s_axi_rdata(each[i].s_axi_rdata),
      .s_axi_rresp(each[i].s_axi_rresp),
      .m_axi_arvalid(each[i].m_axi_arvalid),
      .m_axi_arid(each[i].m_axi_arid),
      .m_axi_araddr(each[i].m_axi_araddr),
      .m_axi_arlen(each[i].m_axi_arlen),
      .m_axi_arsize(each[i].m_axi_arsize),
      .m_axi_arburst(each[i].m_axi_arburst),
      .m_axi_rready(each[i].m_axi_rready),
      .m_axi_awvalid(each[i].m_axi_awvalid),
      .m_axi_awid(each[i].m_axi_awid),
      .m_axi_awaddr(each[i].m_axi_awaddr),
      .m_axi_awlen(each[i].m_axi_awlen),
      .m_axi_awsize(each[i].m_axi_awsize),
      .m_axi_awburst(each[i].m_axi_awburst),
      .m_axi_wvalid(each[i].m_axi_wvalid),
      .m_axi_wdata(each[i].m_axi_wdata),
      .m_axi_wstrb(each[i].m_axi_wstrb),
      .m_axi_wlast(each[i].m_axi_wlast),
      .m_axi_bready(each[i].m_axi_bready),
      .*
    );
  end

  always_comb begin
    all = '1;
    for (int i = 0; i < Copies; i++) all &= each[i];
  end

  assign irq_o         = all.irq_o;
  assign s_axi_awready = all.s_axi_awready;
  assign s_axi_wready  = all.s_axi_wready;
  assign s_axi_bvalid  = all.s_axi_bvalid;
  assign s_axi_bresp   = all.s_axi_bresp;
  assign s_axi_arready = all.s_axi_arready;
  assign s_axi_rvalid  = all.s_axi_rvalid;
  assign s_axi_rdata   = all.s_axi_rdata;
  assign s_axi_rresp   = all.s_axi_rresp;
  assign m_axi_arvalid = all.m_axi_arvalid;
  assign m_axi_arid    = all.m_axi_arid;
  assign m_axi_araddr  = all.m_axi_araddr;
  assign m_axi_arlen   = all.m_axi_arlen;
  assign m_axi_arsize  = all.m_axi_arsize;
  assign m_axi_arburst = all.m_axi_arburst;
  assign m_axi_rready  = all.m_axi_rready;
  assign m_axi_awvalid = all.m_axi_awvalid;
  assign m_axi_awid    = all.m_axi_awid;
  assign m_axi_awaddr  = all.m_axi_awaddr;
  assign m_axi_awlen   = all.m_axi_awlen;
  assign m_axi_awsize  = all.m_axi_awsize;
  assign m_axi_awburst = all.m_axi_awburst;
  assign m_axi_wvalid  = all.m_axi_wvalid;
  assign m_axi_wdata   = all.m_axi_wdata;
  assign m_axi_wstrb   = all.m_axi_wstrb;
  assign m_axi_wlast   = all.m_axi_wlast;
  assign m_axi_bready  = all.m_axi_bready;
endmodule
