// An example accelerator: it multiplies 32-bit words in memory by a factor.
//
//   0x00 CONTROL      Writing 1 starts it.
//   0x04 STATUS       Bit 0 is done, and drives irq; writing 1 clears it. Bit 1 is busy.
//   0x08 SOURCE       The physical address of the input, a multiple of 4.
//   0x0C DESTINATION  That of the output.
//   0x10 COUNT        The number of words.
//   0x14 FACTOR
//
// Any other offset is answered with SLVERR.
module scaler (
    input  logic clk,
    input  logic rst_n,
    output logic irq,

    input  logic [ 7:0] s_axi_awaddr,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [ 7:0] s_axi_araddr,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,

    output logic [31:0] m_axi_araddr,
    output logic [ 7:0] m_axi_arlen,
    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    input  logic [31:0] m_axi_rdata,
    input  logic        m_axi_rlast,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready,
    output logic [31:0] m_axi_awaddr,
    output logic [ 7:0] m_axi_awlen,
    output logic        m_axi_awvalid,
    input  logic        m_axi_awready,
    output logic [31:0] m_axi_wdata,
    output logic        m_axi_wlast,
    output logic        m_axi_wvalid,
    input  logic        m_axi_wready,
    input  logic        m_axi_bvalid,
    output logic        m_axi_bready
);
  localparam logic [7:0] Control = 8'h00;
  localparam logic [7:0] Status = 8'h04;
  localparam logic [7:0] Source = 8'h08;
  localparam logic [7:0] Destination = 8'h0C;
  localparam logic [7:0] Count = 8'h10;
  localparam logic [7:0] Factor = 8'h14;
  localparam logic [1:0] Okay = 2'b00;
  localparam logic [1:0] SlaveError = 2'b10;

  typedef enum logic [2:0] {
    Idle,
    Planning,
    Reading,
    Writing,
    Finished
  } state_t;

  state_t state;
  logic done;
  logic [31:0] source, destination, count, factor;

  // ---- Registers.

  logic takes_write, starts;
  assign takes_write = s_axi_awvalid && s_axi_wvalid && !s_axi_bvalid;
  assign starts = takes_write && s_axi_awaddr == Control && s_axi_wdata[0];
  assign s_axi_awready = takes_write;
  assign s_axi_wready = takes_write;
  assign s_axi_arready = !s_axi_rvalid;
  assign irq = done;

  always_ff @(posedge clk) begin
    if (s_axi_bready) s_axi_bvalid <= 0;
    if (takes_write) begin
      s_axi_bvalid <= 1;
      s_axi_bresp  <= Okay;
      case (s_axi_awaddr)
        Control: ;
        Status: if (s_axi_wdata[0]) done <= 0;
        Source: source <= s_axi_wdata;
        Destination: destination <= s_axi_wdata;
        Count: count <= s_axi_wdata;
        Factor: factor <= s_axi_wdata;
        default: s_axi_bresp <= SlaveError;
      endcase
    end
    if (state == Finished) done <= 1;
    if (!rst_n) {s_axi_bvalid, done, source, destination, count, factor} <= '0;
  end

  always_ff @(posedge clk) begin
    if (s_axi_rready) s_axi_rvalid <= 0;
    if (s_axi_arvalid && s_axi_arready) begin
      s_axi_rvalid <= 1;
      s_axi_rresp  <= Okay;
      s_axi_rdata  <= 0;
      case (s_axi_araddr)
        Control: ;
        Status: s_axi_rdata <= {30'b0, state != Idle, done};
        Source: s_axi_rdata <= source;
        Destination: s_axi_rdata <= destination;
        Count: s_axi_rdata <= count;
        Factor: s_axi_rdata <= factor;
        default: s_axi_rresp <= SlaveError;
      endcase
    end
    if (!rst_n) s_axi_rvalid <= 0;
  end

  // ---- DMA: a burst is read, multiplied and written before the next begins.

  logic [31:0] products[16];
  logic [31:0] words_left;
  logic [3:0] beat, last_beat, next_last_beat;

  // A burst stays within 64 aligned bytes on both sides, so it never crosses 4 KiB.
  always_comb begin
    next_last_beat = ~m_axi_araddr[5:2];
    if (~m_axi_awaddr[5:2] < next_last_beat) next_last_beat = ~m_axi_awaddr[5:2];
    if (words_left <= 32'(next_last_beat)) next_last_beat = 4'(words_left - 1);
  end

  logic [31:0] burst_words;
  assign burst_words = 32'(last_beat) + 1;
  assign m_axi_arlen = 8'(last_beat);
  assign m_axi_awlen = 8'(last_beat);
  assign m_axi_wdata = products[beat];
  assign m_axi_wlast = beat == last_beat;
  assign m_axi_rready = 1;
  assign m_axi_bready = 1;

  always_ff @(posedge clk) begin
    if (m_axi_arready) m_axi_arvalid <= 0;
    if (m_axi_awready) m_axi_awvalid <= 0;
    case (state)
      Idle:
      if (starts) begin
        m_axi_araddr <= source;
        m_axi_awaddr <= destination;
        words_left <= count;
        state <= Planning;
      end
      Planning: begin
        last_beat <= next_last_beat;
        beat <= 0;
        m_axi_arvalid <= words_left != 0;
        state <= words_left != 0 ? Reading : Finished;
      end
      Reading:
      if (m_axi_rvalid) begin
        products[beat] <= m_axi_rdata * factor;
        beat <= beat + 1;
        if (m_axi_rlast) begin
          beat <= 0;
          m_axi_awvalid <= 1;
          m_axi_wvalid <= 1;
          state <= Writing;
        end
      end
      Writing: begin
        if (m_axi_wvalid && m_axi_wready) begin
          beat <= beat + 1;
          if (m_axi_wlast) m_axi_wvalid <= 0;
        end
        if (m_axi_bvalid) begin
          m_axi_araddr <= m_axi_araddr + 4 * burst_words;
          m_axi_awaddr <= m_axi_awaddr + 4 * burst_words;
          words_left <= words_left - burst_words;
          state <= Planning;
        end
      end
      default: state <= Idle;
    endcase
    if (!rst_n) begin
      {m_axi_arvalid, m_axi_awvalid, m_axi_wvalid} <= '0;
      state <= Idle;
    end
  end
endmodule
