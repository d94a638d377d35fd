// The vector unit's instructions, and what travels down its pipeline.
package vector_pkg;

  localparam int LineBytes   = 128;
  localparam int ReadLatency = 3;  // granted cycles from a read's request to its data

  typedef logic [8*LineBytes-1:0] line_t;
  typedef logic [LineBytes-1:0]   strobe_t;
  typedef logic [23:0]            word_t;  // a byte address, or a count
  typedef logic [15:0]            row_t;   // of a bank, which holds every other line

  typedef enum logic [4:0] {
    OpFill, OpBitAnd, OpBitOr, OpBitXor, OpBitNot,
    OpAdd, OpSub, OpMul, OpMax, OpMin,
    OpEq, OpNe, OpLt, OpLe, OpGt, OpGe, OpAnd, OpOr, OpXor, OpNot,
    OpSign, OpAbs, OpConvert,
    OpSumPool, OpMaxPool, OpMinPool
  } op_e;

  typedef enum logic [2:0] {TypeFloat, TypeHalf, TypeInt32, TypeInt16, TypeInt8} type_e;

  typedef enum logic [2:0] {
    TowardZero, AwayFromZero, Upward, Downward, TiesAway, TiesEven,
    ToOdd  // within the lanes only
  } rounding_e;

  typedef struct packed {
    word_t height, width, kh, kw, stride_h, stride_w;
  } window_t;

  typedef struct packed {
    op_e               op;
    type_e             from, to;
    rounding_e         rounding;
    logic signed [7:0] position;  // an integer stands for itself times 2^position
    logic              reads_b;   // or else b is a scalar
    word_t             dst, a;
    logic [31:0]       b;
    word_t             count;     // of elements, or of a pool's channels; not 0
    word_t             period;    // b starts again after this many elements; from 1 to count
    window_t           window;
  } instruction_t;

  // What the lanes do for a whole instruction. Bitwise operations see 32-bit integers.
  typedef struct packed {
    op_e               op;
    type_e             from, to;
    rounding_e         rounding;
    logic signed [7:0] position;
    logic              pools;
    logic              all_lanes;  // elements are narrow, so a line fills 64 lanes and not 32
  } recipe_t;

  // How an instruction's operands lie in NRAM.
  typedef struct packed {
    logic       pools;
    logic [1:0] from_shift, to_shift;  // log2 of an element's bytes
    logic [7:0] per_beat;              // elements
    word_t      dst, a, b, count, period;
    window_t    window;
    word_t      pixel, pitch, step_w, step_h;  // in bytes
  } walk_t;

  // One line's work.
  typedef struct packed {
    logic       valid;
    logic       opens;   // the first of a pool's window
    logic       writes;  // not a pool, or the last of its window
    logic       ends;    // the last of the instruction
    logic [7:0] bytes;   // to write
    word_t      dst;
  } beat_t;

  function automatic logic [1:0] shift_of(type_e kind);
    return kind == TypeInt8 ? 2'd0 : kind == TypeHalf | kind == TypeInt16 ? 2'd1 : 2'd2;
  endfunction

endpackage
