// Writes the running sums of a list of words, for up to four queued jobs. programs/summer.h has the
// register map. It has the bug whose number is in summer_fault.dat.
module summer (
    input  logic clk,
    input  logic rst,
    output logic irq,

    input  logic [ 7:0] s_awaddr, s_araddr,
    input  logic [31:0] s_wdata,
    input  logic        s_awvalid, s_wvalid, s_bready, s_arvalid, s_rready,
    output logic        s_awready, s_wready, s_bvalid, s_arready, s_rvalid,
    output logic [31:0] s_rdata,

    output logic [31:0] m_awaddr, m_araddr, m_wdata,
    output logic        m_awvalid, m_wvalid, m_bready, m_arvalid, m_rready,
    input  logic        m_awready, m_wready, m_bvalid, m_arready, m_rvalid,
    input  logic [31:0] m_rdata
);
  typedef enum logic [31:0] {
    None, WrongWord, SkipsLastWord, WritesOneMore, EarlyInterrupt, WrongSum, WrongOnce,
    WrongReadBack, NoInterrupt, NeverSettles, IgnoresEnable, EarlyDone, RepeatsSum
  } fault_t;
  typedef enum logic [1:0] {Idle, Next, Reading, Writing} state_t;
  typedef struct packed {logic [31:0] source, destination, count;} job_t;

  logic [31:0] fault[1];
  initial $readmemh("summer_fault.dat", fault);

  state_t state;
  job_t given, job, jobs[4];
  logic [1:0] pushed, started, first_sum;
  logic [31:0] sums[4], sum, index, finished, cycles, ticks, words;
  logic done, pending, enabled, is_wrong, has_repeated, repeats_sum;

  assign s_awready = s_awvalid && s_wvalid && !s_bvalid;
  assign s_wready = s_awready;
  assign s_arready = !s_rvalid;
  assign m_rready = 1;
  assign m_bready = 1;
  assign m_araddr = job.source + 4 * index;
  assign m_awaddr = job.destination + 4 * index;
  assign is_wrong = index == 3 && (fault[0] == WrongWord || (fault[0] == WrongOnce && finished == 1));
  assign m_wdata = is_wrong ? sum ^ 'h100 : sum;
  assign words = job.count + 32'(fault[0] == WritesOneMore) - 32'(fault[0] == SkipsLastWord);
  assign repeats_sum = fault[0] == RepeatsSum && first_sum == 1 && !has_repeated;
  assign irq = pending && (enabled || fault[0] == IgnoresEnable) && fault[0] != NoInterrupt;

  always_ff @(posedge clk) begin
    if (fault[0] == NeverSettles) ticks <= ticks + 1;
    if (s_bready) s_bvalid <= 0;
    if (s_awready) begin
      s_bvalid <= 1;
      case (s_awaddr)
        'h00: {jobs[pushed], pushed} <= {given, pushed + 2'd1};
        'h04: given.source <= s_wdata;
        'h08: given.destination <= s_wdata;
        'h0C: given.count <= s_wdata;
        'h10: enabled <= s_wdata[0];
        'h14: pending <= 0;
        default: ;
      endcase
    end

    if (s_rready) s_rvalid <= 0;
    if (s_arvalid && s_arready) begin
      s_rvalid <= 1;
      if (s_araddr == 'h18 && repeats_sum) has_repeated <= 1;
      case (s_araddr)
        'h00: {s_rdata, done} <= {31'b0, done, 1'b0};
        'h0C: s_rdata <= given.count + 32'(fault[0] == WrongReadBack);
        'h14: s_rdata <= finished;
        'h18: {s_rdata, first_sum} <= {sums[first_sum], first_sum + 2'(!repeats_sum)};
        'h1C: s_rdata <= cycles;
        'h20: s_rdata <= ticks;
        default: s_rdata <= 0;
      endcase
    end

    if (m_arready) m_arvalid <= 0;
    if (m_awready) m_awvalid <= 0;
    if (m_wready) m_wvalid <= 0;
    if (state != Idle) cycles <= cycles + 1;
    case (state)
      Idle:
      if (started != pushed) begin
        {job, started} <= {jobs[started], started + 2'd1};
        {sum, index} <= '0;
        state <= Next;
      end
      Next:
      if (index != words) begin
        if (fault[0] == EarlyInterrupt && index == words - 1) pending <= 1;
        if (fault[0] == EarlyDone && index == words - 4) done <= 1;
        m_arvalid <= 1;
        state <= Reading;
      end else begin
        sums[finished[1:0]] <= sum + 32'(fault[0] == WrongSum);
        finished <= finished + 1;
        if (fault[0] != EarlyDone) done <= 1;
        if (fault[0] != EarlyInterrupt) pending <= 1;
        state <= Idle;
      end
      Reading:
      if (m_rvalid) begin
        sum <= sum + m_rdata;
        {m_awvalid, m_wvalid} <= '1;
        state <= Writing;
      end
      default:
      if (m_bvalid) begin
        index <= index + 1;
        state <= Next;
      end
    endcase

    if (rst) begin
      {s_bvalid, s_rvalid, m_arvalid, m_awvalid, m_wvalid, done, pending, enabled} <= '0;
      {pushed, started, first_sum, finished, cycles} <= '0;
      state <= Idle;
    end
  end
endmodule
