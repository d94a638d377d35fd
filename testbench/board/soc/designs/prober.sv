// Makes whatever single burst its APB registers describe, legal or not. Its second slave port is
// an AXI4-Lite one that misbehaves at some offsets. programs/prober.h has the register map.
module prober #(
    parameter int Tag = 1
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic delete,  // a keyword of C++
    output logic irq_no,

    input  logic        apb_psel,
    input  logic        apb_penable,
    input  logic        apb_pwrite,
    input  logic [11:0] apb_paddr,
    input  logic [31:0] apb_pwdata,
    output logic [31:0] apb_prdata,
    output logic        apb_pready,

    input  logic [31:0] lite_araddr,
    input  logic        lite_arvalid,
    output logic        lite_arready,
    output logic [31:0] lite_rdata,
    output logic        lite_rvalid,
    input  logic        lite_rready,

    output logic [ 39:0] M_AXI_ARADDR, M_AXI_AWADDR,
    output logic [  7:0] M_AXI_ARLEN, M_AXI_AWLEN,
    output logic [  2:0] M_AXI_ARSIZE, M_AXI_AWSIZE,
    output logic [  1:0] M_AXI_ARBURST, M_AXI_AWBURST,
    output logic [  3:0] M_AXI_ARID, M_AXI_AWID,
    output logic         M_AXI_ARVALID, M_AXI_AWVALID, M_AXI_WVALID, M_AXI_WLAST,
    input  logic         M_AXI_ARREADY, M_AXI_AWREADY, M_AXI_WREADY,
    output logic [127:0] M_AXI_WDATA,
    output logic [ 15:0] M_AXI_WSTRB,
    input  logic [127:0] M_AXI_RDATA,
    input  logic [  3:0] M_AXI_RID, M_AXI_BID,
    input  logic         M_AXI_RVALID, M_AXI_RLAST, M_AXI_BVALID,
    output logic         M_AXI_RREADY, M_AXI_BREADY
);
  typedef enum logic [31:0] {None, EarlyLast, DropsValid, ChangesAddress, NeverTakesData, Pulses} fault_t;

  logic [31:0] address, length, size, kind, id, fault, seen_id, countdown, reads, rom[1];
  logic [127:0] data[16];
  logic [15:0] strobes[16];
  logic [7:0] beat;
  logic busy, rings;

  initial $readmemh("./prober.dat", rom);

  assign {M_AXI_ARADDR, M_AXI_AWADDR} = {2{40'(address)}};
  assign {M_AXI_ARLEN, M_AXI_AWLEN} = {2{length[7:0]}};
  assign {M_AXI_ARSIZE, M_AXI_AWSIZE} = {2{size[2:0]}};
  assign {M_AXI_ARBURST, M_AXI_AWBURST} = {2{kind[1:0]}};
  assign {M_AXI_ARID, M_AXI_AWID} = {2{id[3:0]}};
  assign M_AXI_WDATA = data[beat[3:0]];
  assign M_AXI_WSTRB = strobes[beat[3:0]];
  assign M_AXI_WLAST = beat == length[7:0] || fault == EarlyLast;
  assign M_AXI_RREADY = fault != NeverTakesData;
  assign M_AXI_BREADY = 1;
  assign irq_no = !rings;
  assign #0 apb_pready = apb_penable;

  always_comb begin
    case (apb_paddr)
      'h00: apb_prdata = 32'(busy);
      'h1C: apb_prdata = seen_id;
      'h24: apb_prdata = reads;
      'h28: apb_prdata = rom[0];
      'h2C: apb_prdata = Tag;
      'h30: apb_prdata = 32'(delete);
      default: apb_prdata = data[apb_paddr[7:4]][32*apb_paddr[3:2]+:32];
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (M_AXI_ARREADY || fault == DropsValid) M_AXI_ARVALID <= 0;
    if (M_AXI_ARVALID && !M_AXI_ARREADY && fault == ChangesAddress) address <= address + 16;
    if (M_AXI_AWREADY) M_AXI_AWVALID <= 0;
    if (M_AXI_WVALID && M_AXI_WREADY) begin
      beat <= beat + 1;
      if (M_AXI_WLAST) M_AXI_WVALID <= 0;
    end
    if (M_AXI_RVALID && M_AXI_RREADY) begin
      data[beat[3:0]] <= M_AXI_RDATA;
      beat <= beat + 1;
      if (M_AXI_RLAST) {busy, seen_id} <= 33'(M_AXI_RID);
    end
    if (M_AXI_BVALID) {busy, seen_id} <= 33'(M_AXI_BID);
    if (countdown != 0) countdown <= countdown - 1;
    if (fault == Pulses) rings <= 0;
    if (countdown == 1) rings <= 1;

    if (apb_psel && apb_penable && !apb_pwrite && apb_paddr == 'h24) reads <= reads + 1;
    if (apb_psel && apb_penable && apb_pwrite) begin
      if (apb_paddr[8]) data[apb_paddr[7:4]][32*apb_paddr[3:2]+:32] <= apb_pwdata;
      if (apb_paddr[9]) strobes[apb_paddr[5:2]] <= apb_pwdata[15:0];
      case (apb_paddr)
        'h00: begin
          {M_AXI_AWVALID, M_AXI_WVALID, M_AXI_ARVALID} <= {{2{apb_pwdata[1]}}, apb_pwdata[0]};
          busy <= 1;
          beat <= 0;
        end
        'h04: address <= apb_pwdata;
        'h08: length <= apb_pwdata;
        'h0C: size <= apb_pwdata;
        'h10: kind <= apb_pwdata;
        'h14: id <= apb_pwdata;
        'h18: fault <= apb_pwdata;
        'h20: {rings, countdown} <= 33'(apb_pwdata);
        default: ;
      endcase
    end
    if (!rst_ni) {M_AXI_ARVALID, M_AXI_AWVALID, M_AXI_WVALID, busy, rings, countdown, reads, fault} <= '0;
  end

  // It gives back the address. At 4 it answers with the request, at 8 before it, and at 12 never.
  logic answers;
  logic [31:0] asked;
  assign lite_arready = !answers && lite_araddr[3:0] != 8;
  assign lite_rvalid  = answers || (lite_arvalid && lite_araddr[3:0] inside {4, 8});
  assign lite_rdata   = answers ? asked : lite_araddr;
  always_ff @(posedge clk_i) begin
    if (!answers) asked <= lite_araddr;
    if (lite_rready) answers <= 0;
    if (lite_arvalid && lite_arready && lite_araddr[3:0] == 0) answers <= 1;
    if (!rst_ni) answers <= 0;
  end
endmodule
