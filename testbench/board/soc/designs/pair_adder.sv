// Adds four words at one address to four at another, with an ID for each burst. It is right on any
// AXI bus unless a bug is switched on; each bug does no harm on a bus that takes few liberties.
module pair_adder #(
    parameter int Ids = 2
) (
    input  logic clk,
    input  logic rst_n,
    output logic irq,

    input  logic        s_awvalid,
    output logic        s_awready,
    input  logic [7:0]  s_awaddr,
    input  logic        s_wvalid,
    output logic        s_wready,
    input  logic [31:0] s_wdata,
    input  logic [3:0]  s_wstrb,
    output logic        s_bvalid,
    input  logic        s_bready,
    input  logic        s_arvalid,
    output logic        s_arready,
    input  logic [7:0]  s_araddr,
    output logic        s_rvalid,
    input  logic        s_rready,
    output logic [31:0] s_rdata,

    output logic        m_arvalid,
    input  logic        m_arready,
    output logic [31:0] m_araddr,
    output logic        m_arid,
    output logic [7:0]  m_arlen,
    output logic [2:0]  m_arsize,
    output logic [3:0]  m_arcache,
    output logic        m_arlock,
    input  logic        m_rvalid,
    output logic        m_rready,
    input  logic [63:0] m_rdata,
    input  logic        m_rid,
    input  logic        m_rlast,
    output logic        m_awvalid,
    input  logic        m_awready,
    output logic [31:0] m_awaddr,
    output logic        m_awid,
    output logic [7:0]  m_awlen,
    output logic        m_wvalid,
    input  logic        m_wready,
    output logic [63:0] m_wdata,
    output logic        m_wlast,
    input  logic        m_bvalid,
    output logic        m_bready,
    input  logic        m_bid,
    input  logic [1:0]  m_bresp,

    // The bug is chosen here, so that no bug can spoil its own choice.
    input  logic        z_psel,
    input  logic        z_penable,
    input  logic        z_pwrite,
    input  logic [7:0]  z_paddr,
    input  logic [31:0] z_pwdata,
    output logic [31:0] z_prdata
);
  // full_bus_test.cpp knows their numbers.
  typedef enum int {
    None, LateReadAddress, IgnoresStrobes, LastWithoutValid, ResponseWithoutValid, MergesLanes,
    UsesX, ApbWithoutSelect, ReservedCache, WildExclusive, LateWriteAddress, DataAfterAddress,
    LosesResponse, OverwritesReadData, DataWaitsForReady, AddressWaitsForReady, ValidWaitsForReady,
    TrustsReady, ReadsInOrder, WholeBursts, ResponsesInOrder, InterruptsEarly, UsesOneX
  } bug_e;
  typedef enum logic [7:0] {Base = 0, Start = 4, Status = 8, Spare = 12} register_e;

  bug_e bug;
  logic [31:0] base, spare;
  logic done, failed;
  logic [1:0] responded, responded_when_done;

  initial assert (Ids == 2) else $error("the adder needs two IDs");
  // Before reset the flops need not keep this.
  always_comb assert (!(done && addresses_left != 0) && beats_left <= 2 && words_read[0] <= 4);
  final $display("final block of pair_adder");

  assign z_prdata = bug == ApbWithoutSelect ? 32'(apb_was_written) : 0;
  logic apb_was_written;
  always_ff @(posedge clk) begin
    if (!rst_n) bug <= None;
    else if (z_psel && z_penable && z_pwrite) bug <= bug_e'(z_pwdata);
    apb_was_written <= bug == ApbWithoutSelect && (apb_was_written || z_paddr != 0);
  end

  // The registers.
  logic has_address, has_data, has_read;
  logic [7:0] kept_address, read_address;
  logic [31:0] kept_data;
  logic [3:0] kept_strobes;
  wire [7:0] write_address = (bug == LateWriteAddress && came_apart) ? s_awaddr : kept_address;
  wire writes = has_address && has_data && (!s_bvalid || bug == LosesResponse);
  wire starts = writes && write_address == Start;
  logic came_apart;
  assign s_awready = !has_address;
  assign s_wready = !has_data;
  assign s_arready = !has_read && (!s_rvalid || bug == OverwritesReadData);

  always_ff @(posedge clk) begin
    if (s_awvalid && s_awready) {has_address, kept_address} <= {1'b1, s_awaddr};
    if (s_wvalid && s_wready && !(bug == DataAfterAddress && !has_address && !s_awvalid)) begin
      {has_data, kept_data, kept_strobes} <= {1'b1, s_wdata, s_wstrb};
      came_apart <= has_address;
    end
    if (s_bready) s_bvalid <= 1'b0;
    if (writes) begin
      {has_address, has_data, s_bvalid} <= 3'b001;
      if (write_address == Base) base <= kept_data;
      for (int i = 0; i < 4; i++) begin
        if (write_address[7:2] == Spare[7:2] && (kept_strobes[i] || bug == IgnoresStrobes)) begin
          spare[8*i+:8] <= kept_data[8*i+:8];
        end
      end
    end

    if (s_rready) s_rvalid <= 1'b0;
    if (s_arvalid && s_arready) {has_read, read_address} <= {1'b1, s_araddr};
    if (has_read) begin
      {has_read, s_rvalid} <= 2'b01;
      case (bug == LateReadAddress ? s_araddr : read_address)
        Base: s_rdata <= base;
        Status: s_rdata <= {28'b0, responded_when_done, failed, done};
        Spare: s_rdata <= bug == UsesX ? spare | 32'bx : bug == UsesOneX ? spare ^ {31'b0, 1'bx} : spare;
        default: s_rdata <= '1;
      endcase
    end
    if (!rst_n) {has_address, has_data, has_read, s_bvalid, s_rvalid, spare} <= '0;
  end

  // Reads: two narrow bursts of four words.
  logic [1:0] requests_left;
  logic [2:0] words_read[2];
  logic [31:0] words[2][4];
  logic [1:0] bursts_read;
  logic is_in_burst, burst_id, saw_ready;
  wire waits_for_ready = bug == ValidWaitsForReady || bug == TrustsReady;
  assign m_arvalid = requests_left != 0 && (!waits_for_ready || saw_ready || bug == TrustsReady);
  assign m_arid = requests_left == 1;
  assign m_araddr = base + (m_arid ? 16 : 0) + (bug == WildExclusive ? 4 : 0);
  assign {m_arlen, m_arsize, m_rready} = {8'd3, 3'd2, 1'b1};
  assign m_arcache = bug == ReservedCache ? 4'b0100 : 4'b0011;
  assign m_arlock = bug == WildExclusive;
  wire id = bug == ReadsInOrder ? bursts_read[0] : (bug == WholeBursts && is_in_burst) ? burst_id : m_rid;
  wire [31:0] lane = m_rdata[32*words_read[id][0]+:32];

  always_ff @(posedge clk) begin
    saw_ready <= m_arready || (saw_ready && m_arvalid && bug != TrustsReady);
    if (m_arvalid && (m_arready || (bug == TrustsReady && saw_ready))) begin
      requests_left <= requests_left - 1;
    end
    if (m_rvalid && words_read[id] < 4) begin
      words[id][words_read[id][1:0]] <= bug == MergesLanes ? m_rdata[63:32] | m_rdata[31:0] : lane;
      words_read[id] <= words_read[id] + 1;
      {is_in_burst, burst_id} <= {!m_rlast, id};
    end
    if (m_rlast && (m_rvalid || (bug == LastWithoutValid && !is_in_burst && requests_left == 0 &&
                                 words_read[0] == 0)) && bursts_read != 2) begin
      bursts_read <= bursts_read + 1;
    end
    if (starts) {requests_left, bursts_read, words_read[0], words_read[1]} <= {2'd2, 8'b0};
    if (!rst_n) {requests_left, bursts_read, words_read[0], words_read[1], is_in_burst} <= '0;
  end

  // Writes: two bursts of one beat.
  logic [1:0] addresses_left, beats_left;
  logic is_armed;
  assign m_awvalid = addresses_left != 0 && (bug != AddressWaitsForReady || beats_left < addresses_left);
  assign m_awid = addresses_left == 1;
  assign m_awaddr = base + (m_awid ? 40 : 32);
  assign {m_awlen, m_wlast, m_bready} = {8'd0, 2'b11};
  assign m_wvalid = beats_left != 0 && (bug != DataWaitsForReady || addresses_left < beats_left);
  wire half = beats_left == 1;
  assign m_wdata = {words[0][{half, 1'b1}] + words[1][{half, 1'b1}],
                    words[0][{half, 1'b0}] + words[1][{half, 1'b0}]};
  wire is_complete = bug == ResponsesInOrder ? responded[1] : &responded;
  assign irq = bug == InterruptsEarly ? m_wvalid && m_wready && half : is_complete && !done;

  always_ff @(posedge clk) begin
    if (is_armed && bursts_read == 2) {is_armed, addresses_left, beats_left} <= 5'b0_10_10;
    if (m_awvalid && m_awready) addresses_left <= addresses_left - 1;
    if (m_wvalid && m_wready) beats_left <= beats_left - 1;
    if (m_bvalid) responded[m_bid] <= 1'b1;
    if (m_bresp[1] && (m_bvalid || bug == ResponseWithoutValid)) failed <= 1'b1;
    if (is_complete && !done) {done, responded_when_done} <= {1'b1, responded};
    if (starts || !rst_n) {is_armed, done, failed, responded} <= {rst_n, 4'b0};
    if (!rst_n) {addresses_left, beats_left} <= '0;
  end
endmodule
