// What one lane does, a function for each stage. All arithmetic is in fp32, which has enough bits
// for a second rounding of a sum or a product to half to be harmless.
//
// MLU300 is IEEE 754. A NaN result is the first NaN operand, made quiet, or else 0xFFC00000.
// In MLU200 an operand or a result whose exponent is all ones counts as the largest finite value of
// its sign, and a result that is exactly zero is +0.
package lane_pkg;
  import float_pkg::*;
  import vector_pkg::*;

  localparam fp32_t One   = 32'h3F80_0000;
  localparam fp32_t Quiet = 32'h0040_0000;

  // A result that has yet to be rounded. With `nan` set it needs no rounding, and is the low 32
  // bits of the significand, whether it is a NaN or not.
  typedef raw_t partial_t;

  function automatic partial_t exactly(logic [31:0] bits);
    return {1'b1, 20'b0, bits};
  endfunction

  function automatic partial_t truth(logic holds);
    return exactly(holds ? One : '0);
  endfunction

  // Is a magnitude rounded to the next one up? `half` is its first lost bit, `rest` any other.
  function automatic logic goes_out(rounding_e rounding, logic sign, logic odd, logic half,
                                    logic rest);
    unique case (rounding)
      TowardZero:   goes_out = 1'b0;
      AwayFromZero: goes_out = half | rest;
      Upward:       goes_out = (half | rest) & !sign;
      Downward:     goes_out = (half | rest) & sign;
      TiesAway:     goes_out = half;
      ToOdd:        goes_out = (half | rest) & !odd;
      default:      goes_out = half & (odd | rest);
    endcase
  endfunction

  // Each of these looks at only some fields of the recipe.
  /* verilator lint_off UNUSEDSIGNAL */

  // Stage 1: a real becomes fp32.
  function automatic fp32_t load(logic [31:0] bits, recipe_t recipe, logic mlu200);
    fp32_t value = bits;
    if (recipe.from == TypeHalf) begin
      value = widen(bits[15:0]);
      if (is_nan(value)) value |= Quiet;
    end
    load = value;
    if (mlu200 & recipe.from <= TypeHalf) begin
      if (&value.exponent) load[30:0] = recipe.from == TypeHalf ? 31'h477F_E000 : 31'h7F7F_FFFF;
      if (recipe.op == OpSumPool & is_zero(value)) load = '0;
      if (recipe.op == OpMaxPool & is_nan(value)) load.sign = 1'b0;
      if (recipe.op == OpMinPool & is_nan(value)) load = value;
    end
  endfunction

  function automatic partial_t product(fp32_t a, fp32_t b);
    logic [47:0] whole = 48'(significand_of(a)) * 48'(significand_of(b));
    logic [5:0]  zeros = leading_zeros40({whole[47:9], 1'b1});
    logic [47:0] bits = whole << zeros;
    logic        infinite = &a.exponent | &b.exponent;
    return {infinite & whole == '0, infinite, a.sign ^ b.sign,
            10'(exponent_of(a)) + 10'(exponent_of(b)) - 10'd126 - 10'(zeros),
            bits[47:9], bits[8:0] != '0};
  endfunction

  function automatic partial_t arithmetic(fp32_t a, fp32_t b, op_e op, logic mlu200);
    if (op == OpMul) arithmetic = product(a, b);
    else arithmetic = add(a, {b.sign ^ op == OpSub, b[30:0]});
    if (mlu200 & arithmetic.significand == '0) arithmetic.sign = 1'b0;
    if (is_nan(a)) arithmetic = exactly(a | Quiet);
    else if (is_nan(b)) arithmetic = exactly(b | Quiet);
    else if (arithmetic.nan) arithmetic = exactly(32'hFFC0_0000);
  endfunction

  function automatic partial_t from_integer(logic [31:0] a, logic signed [7:0] position);
    return {2'b0, a[31], 10'd158 + 10'(position), a[31] ? -a : a, 8'b0};
  endfunction

  // Saturates, and turns NaN into 0.
  function automatic partial_t to_integer(fp32_t a, recipe_t recipe);
    logic signed [9:0] shift = 10'sd158 + 10'(recipe.position) - 10'(exponent_of(a));
    logic [39:0] fixed = shift_sticky({significand_of(a), 16'b0}, shift[7:0] | {8{shift[8]}});
    logic        out = goes_out(recipe.rounding, a.sign, fixed[8], fixed[7], fixed[6:0] != '0);
    logic [32:0] size = 33'(fixed[39:8]) + 33'(out);
    logic [32:0] limit = (recipe.to == TypeInt32 ? 33'h7FFF_FFFF :
                          recipe.to == TypeInt16 ? 33'h7FFF : 33'h7F) + 33'(a.sign);
    if (&a.exponent | shift[9] | size > limit) size = limit;
    return exactly(is_nan(a) ? '0 : a.sign ? -size[31:0] : size[31:0]);
  endfunction

  function automatic partial_t comparison(fp32_t a, fp32_t b, op_e op, logic mlu200);
    logic ordered = !is_nan(a) & !is_nan(b);
    logic equal = ordered & (a == b | is_zero(a) & is_zero(b));
    logic less = ordered & !equal & (a.sign != b.sign ? a.sign : a.sign ^ a[30:0] < b[30:0]);
    logic greater = ordered & !equal & !less;
    unique case (op)
      OpEq:      comparison = truth(equal);
      OpNe:      comparison = truth(!equal);
      OpLt:      comparison = truth(less);
      OpLe:      comparison = truth(less | equal);
      OpGt:      comparison = truth(greater);
      OpGe:      comparison = truth(greater | equal);
      OpMax:     comparison = exactly(greater | is_nan(a) ? a : b);
      OpMin:     comparison = exactly(less | is_nan(a) ? a : b);
      // A pool forgets what came before a NaN, but MLU200's minimum keeps the NaN.
      OpMaxPool: comparison = exactly(greater | equal ? a : b);
      default:   comparison = exactly(less | equal | mlu200 & is_nan(a) ? a : b);
    endcase
  endfunction

  // Stage 2. In a pool, `a` is the window's result so far.
  function automatic partial_t compute(fp32_t a, fp32_t b, recipe_t recipe, logic mlu200);
    unique case (recipe.op)
      OpAdd, OpSub, OpMul, OpSumPool: compute = arithmetic(a, b, recipe.op, mlu200);
      OpFill:   compute = exactly(b);
      OpBitAnd: compute = exactly(a & b);
      OpBitOr:  compute = exactly(a | b);
      OpBitXor: compute = exactly(a ^ b);
      OpBitNot: compute = exactly(~a);
      OpAnd:    compute = truth(!is_zero(a) & !is_zero(b));
      OpOr:     compute = truth(!is_zero(a) | !is_zero(b));
      OpXor:    compute = truth(is_zero(a) ^ is_zero(b));
      OpNot:    compute = truth(is_zero(a));
      OpAbs:    compute = exactly({1'b0, a[30:0]});
      OpSign:   compute = exactly(is_zero(a) | is_nan(a) ? {1'b0, a[30:0]} : {a.sign, One[30:0]});
      OpConvert: begin
        if (recipe.from > TypeHalf) compute = from_integer(a, recipe.position);
        else if (recipe.to > TypeHalf) compute = to_integer(a, recipe);
        else compute = exactly(a);
      end
      default:  compute = comparison(a, b, recipe.op, mlu200);
    endcase
  endfunction

  // A pool's sum is kept as IEEE 754 keeps it, in both generations. An integer on its way to half
  // keeps in its last bit whether any was lost, so that only the second rounding counts.
  function automatic rounding_e first_rounding(recipe_t recipe);
    if (recipe.pools) first_rounding = TiesEven;
    else if (recipe.from > TypeHalf & recipe.to == TypeHalf) first_rounding = ToOdd;
    else first_rounding = recipe.rounding;
  endfunction

  // Stage 3: to fp32.
  function automatic fp32_t settle(partial_t a, rounding_e rounding);
    if (a.nan) begin
      settle = a.significand[31:0];
    end else if (a.infinite | a.significand == '0) begin
      settle = {a.sign, {8{a.infinite}}, 23'b0};
    end else begin
      logic [5:0]        zeros = leading_zeros40(a.significand);
      logic signed [9:0] exponent = a.exponent - 10'(zeros);
      logic [39:0]       bits = a.significand << zeros;
      if (exponent < 10'sd1) begin
        bits = shift_sticky(bits, 8'd1 - exponent[7:0]);
        exponent = '0;
      end else if (exponent > 10'sd254) begin
        bits = '1;
        exponent = 10'sd254;
      end
      settle = {a.sign, {exponent[7:0], bits[38:16]} +
                        31'(goes_out(rounding, a.sign, bits[16], bits[15], bits[14:0] != '0))};
    end
  endfunction

  function automatic fp16_t to_half(fp32_t a, rounding_e rounding);
    logic [27:0] bits;  // half's exponent and fraction, then 13 bits to round off
    if (&a.exponent) bits = {5'h1F, is_nan(a), a.fraction[21:13], 13'b0};
    else if (a.exponent > 8'd142) bits = {5'h1E, 23'h7F_FFFF};
    else if (a.exponent > 8'd112) bits = {5'(a.exponent - 8'd112), a.fraction};
    else bits = 28'(shift_sticky(40'(significand_of(a)), 8'd113 - a.exponent));
    return {a.sign,
            bits[27:13] + 15'(goes_out(rounding, a.sign, bits[13], bits[12], bits[11:0] != '0))};
  endfunction

  // Stage 4: to the result's type.
  function automatic logic [31:0] store(fp32_t a, recipe_t recipe, logic mlu200);
    logic limits = mlu200 & recipe.op != OpMinPool;
    store = a;
    if (recipe.to == TypeHalf) begin
      store = 32'(to_half(a, recipe.rounding));
      if (limits & &store[14:10]) store[14:0] = 15'h7BFF;
    end else if (recipe.to == TypeFloat & limits & &a.exponent) begin
      store[30:0] = 31'h7F7F_FFFF;
    end
  endfunction

  /* verilator lint_on UNUSEDSIGNAL */
endpackage
