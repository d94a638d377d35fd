// Xilinx's synchroniser for bits that have nothing to do with each other.
module xpm_cdc_array_single #(
    parameter int DEST_SYNC_FF = 4,
    parameter int INIT_SYNC_FF = 0,
    parameter int SIM_ASSERT_CHK = 0,
    parameter int SRC_INPUT_REG = 1,
    parameter int WIDTH = 2
) (
    input  logic             src_clk,
    input  logic [WIDTH-1:0] src_in,
    input  logic             dest_clk,
    output logic [WIDTH-1:0] dest_out
);
  logic [WIDTH-1:0] registered = '0;
  logic [DEST_SYNC_FF-1:0][WIDTH-1:0] stages = '0;

  always @(posedge src_clk) registered <= src_in;
  always @(posedge dest_clk) begin
    stages <= {stages[DEST_SYNC_FF-2:0], SRC_INPUT_REG != 0 ? registered : src_in};
  end
  assign dest_out = stages[DEST_SYNC_FF-1];
endmodule
