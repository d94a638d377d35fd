// Counts the edges of two clocks while `clk` has as many cycles as the driver asks for. Each clock
// has a bus of its own, which works only if it is stepped on that clock's edges.
//
// A write to `control` gives the address at offset 0, and then the cycles at offset 4. At their end
// the count of core_clk goes to that address, and irq is high for one cycle of core_clk. A read of
// `side` gives the count of side_pclk.
module clock_meter (
  input  logic        clk,
  input  logic        core_clk,
  input  logic        side_pclk,
  input  logic        rst_n,
  output logic        irq,

  input  logic        control_psel,
  input  logic        control_penable,
  input  logic        control_pwrite,
  input  logic [7:0]  control_paddr,
  input  logic [31:0] control_pwdata,
  output logic [31:0] control_prdata,

  input  logic        side_psel,
  input  logic        side_penable,
  input  logic        side_pwrite,
  input  logic [7:0]  side_paddr,
  input  logic [31:0] side_pwdata,
  output logic [31:0] side_prdata,

  output logic        m_axi_awvalid,
  input  logic        m_axi_awready,
  output logic [31:0] m_axi_awaddr,
  output logic        m_axi_wvalid,
  input  logic        m_axi_wready,
  output logic [31:0] m_axi_wdata,
  input  logic        m_axi_bvalid,
  output logic        m_axi_bready
);
  logic [31:0] left_q, side_count_q;
  logic        counts, counted_q, side_counted_q;

  assign counts         = left_q != 0;
  assign control_prdata = left_q;
  assign m_axi_bready   = 1'b1;

  always_ff @(posedge clk) begin
    left_q <= rst_n && counts ? left_q - 1 : 0;
    if (control_psel && control_penable && control_pwrite) begin
      if (control_paddr == 0) m_axi_awaddr <= control_pwdata;
      else left_q <= control_pwdata;
    end
  end

  always_ff @(posedge core_clk) begin
    counted_q     <= rst_n && counts;
    m_axi_awvalid <= rst_n && (counted_q && !counts || m_axi_awvalid && !m_axi_awready);
    m_axi_wvalid  <= rst_n && (counted_q && !counts || m_axi_wvalid && !m_axi_wready);
    irq           <= rst_n && m_axi_bvalid;
    if (counts) m_axi_wdata <= counted_q ? m_axi_wdata + 1 : 1;
  end

  // The data is there only in the cycle after the setup cycle.
  always_ff @(posedge side_pclk) begin
    side_counted_q <= rst_n && counts;
    side_prdata    <= side_psel && !side_penable ? side_count_q : 0;
    if (counts) side_count_q <= side_counted_q ? side_count_q + 1 : 1;
  end
endmodule
