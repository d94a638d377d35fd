// The arithmetic: load, compute, settle and store, a stage each, at a beat a cycle. A pool's result
// so far is forwarded from settle to compute, so those two in a row are the unit's longest path.
module vector_lanes
  import float_pkg::*;
  import lane_pkg::*;
  import vector_pkg::*;
#(
  parameter bit Mlu200 = 1'b0,
  parameter int Lanes  = 64
) (
  input  logic                   clk_i,
  input  recipe_t                recipe_i,

  // Whether each stage has a beat, and is enabled.
  input  logic                   load_i,
  input  logic                   compute_i,
  input  logic                   opens_i,  // the beat in compute is the first of its window
  input  logic                   settle_i,
  input  logic                   store_i,

  input  logic [Lanes-1:0][31:0] a_i,
  input  logic [Lanes-1:0][31:0] b_i,
  output logic [Lanes-1:0][31:0] results_o
);
  fp32_t [Lanes-1:0]      a_q, b_q, settled_q;
  logic [Lanes-1:0][31:0] high_q, low_q;  // a partial_t, in words, which simulate faster

  function automatic logic is_used(int lane);
    return lane < Lanes / 2 | recipe_i.all_lanes;
  endfunction

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      for (int i = 0; i < Lanes; i++) begin
        if (is_used(i)) begin
          a_q[i] <= load(a_i[i], recipe_i, Mlu200);
          b_q[i] <= load(b_i[i], recipe_i, Mlu200);
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (compute_i | settle_i) begin
      automatic rounding_e rounding = first_rounding(recipe_i);
      for (int i = 0; i < Lanes; i++) begin
        if (is_used(i)) begin
          automatic fp32_t settled = settle(partial_t'({high_q[i], low_q[i]}), rounding);
          automatic partial_t partial = exactly(a_q[i]);
          if (!(recipe_i.pools & opens_i)) begin
            partial = compute(recipe_i.pools ? settled : a_q[i], recipe_i.pools ? a_q[i] : b_q[i],
                              recipe_i, Mlu200);
          end
          settled_q[i] <= settled;
          high_q[i]    <= 32'(partial >> 32);
          low_q[i]     <= partial[31:0];
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (store_i) begin
      for (int i = 0; i < Lanes; i++) begin
        if (is_used(i)) results_o[i] <= store(settled_q[i], recipe_i, Mlu200);
      end
    end
  end
endmodule
