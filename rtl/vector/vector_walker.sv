// Steps through an instruction's operands, a beat in each enabled cycle from the one after start_i.
// A beat is up to a line of elements, and never runs past the end of b's period or of a pixel. A
// pool goes window by window, and within one takes a line of channels through the whole window.
module vector_walker
  import vector_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       enable_i,

  input  logic       start_i,
  input  walk_t      walk_i,

  output beat_t      beat_o,
  output word_t      a_o,
  output word_t      b_o,
  output logic [7:0] read_bytes_o
);
  logic  active_q;
  word_t dst_q;
  word_t left_q;   // elements of this period or pixel
  word_t after_q;  // elements in the later periods
  word_t kx_q, ky_q, x_q, y_q;
  // Where these start: the row of windows, the window, its line of channels, that line's row.
  word_t band_q, window_q, chunk_q, row_q;

  window_t    shape;
  logic [7:0] elements;
  logic       more_kx, more_ky, more_elements, more_x, more_y, more_periods;

  assign shape         = walk_i.window;
  assign more_kx       = walk_i.pools & kx_q + 1'b1 != shape.kw;
  assign more_ky       = walk_i.pools & ky_q + 1'b1 != shape.kh;
  assign more_elements = left_q > word_t'(walk_i.per_beat);
  assign more_x        = walk_i.pools & shape.width - shape.kw - x_q >= shape.stride_w;
  assign more_y        = walk_i.pools & shape.height - shape.kh - y_q >= shape.stride_h;
  assign more_periods  = after_q != '0;
  assign elements      = more_elements ? walk_i.per_beat : left_q[7:0];
  assign read_bytes_o  = elements << walk_i.from_shift;

  assign beat_o = '{
    valid:  active_q,
    opens:  kx_q == '0 & ky_q == '0,
    writes: !more_kx & !more_ky,
    ends:   !(more_kx | more_ky | more_elements | more_x | more_y | more_periods),
    bytes:  elements << walk_i.to_shift,
    dst:    dst_q
  };

  always_ff @(posedge clk_i) begin
    if (!rst_ni) active_q <= 1'b0;
    else if (enable_i) active_q <= start_i | active_q & !beat_o.ends;
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {kx_q, ky_q, x_q, y_q}                  <= '0;
      {band_q, window_q, chunk_q, row_q, a_o} <= {5{walk_i.a}};
      b_o     <= walk_i.b;
      dst_q   <= walk_i.dst;
      left_q  <= walk_i.period;
      after_q <= walk_i.count - walk_i.period;
    end else if (enable_i & active_q) begin
      if (more_kx) begin
        kx_q <= kx_q + 1'b1;
        a_o  <= a_o + walk_i.pixel;
      end else if (more_ky) begin
        kx_q  <= '0;
        ky_q  <= ky_q + 1'b1;
        row_q <= row_q + walk_i.pitch;
        a_o   <= row_q + walk_i.pitch;
      end else begin
        automatic word_t next = chunk_q + word_t'(read_bytes_o);
        automatic word_t period = after_q < walk_i.period ? after_q : walk_i.period;
        left_q <= walk_i.period;
        if (more_elements) begin
          left_q <= left_q - word_t'(elements);
          b_o    <= b_o + word_t'(read_bytes_o);
        end else if (more_periods) begin
          left_q  <= period;
          after_q <= after_q - period;
          b_o     <= walk_i.b;
        end else if (more_x) begin
          next = window_q + walk_i.step_w;
          window_q <= next;
          x_q      <= x_q + shape.stride_w;
        end else begin
          next = band_q + walk_i.step_h;
          {band_q, window_q} <= {2{next}};
          x_q <= '0;
          y_q <= y_q + shape.stride_h;
        end
        {kx_q, ky_q}          <= '0;
        {chunk_q, row_q, a_o} <= {3{next}};
        dst_q <= dst_q + word_t'(beat_o.bytes);
      end
    end
  end
endmodule
