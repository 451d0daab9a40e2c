// A queue of 2**LOG packets. The oldest is at `out` whenever `filled` is set.
module weft_fifo #(
    parameter WIDTH = 8,
    parameter LOG   = 1
) (
    input clk,
    input rst,
    input push,
    input [WIDTH-1:0] in,
    output reg room,
    input pop,
    output [WIDTH-1:0] out,
    output reg filled
);
  localparam [LOG-1:0] ONE = 1;
  (* no_rw_check *) reg [WIDTH-1:0] packets[0:(1<<LOG)-1];
  reg [LOG-1:0] head, tail;
  wire [LOG-1:0] second = head + ONE;

  always @(posedge clk) begin
    if (push) packets[tail] <= in;
    if (push) tail <= tail + ONE;
    if (pop) head <= second;
    if (push != pop) room <= pop || tail + ONE != head;
    if (rst) begin
      head <= 0;
      tail <= 0;
      room <= 1'b1;
    end
  end

  generate
    if (LOG <= 5) begin : short_queue
      assign out = packets[head];
      always @(posedge clk)
        if (rst) filled <= 1'b0;
        else if (push != pop) filled <= push || second != tail;
    end else begin : long_queue
      // Block RAM shows a packet one cycle later.
      reg [WIDTH-1:0] oldest;
      assign out = oldest;
      always @(posedge clk) begin
        oldest <= packets[pop?second : head];
        filled <= !rst && (pop ? second != tail : head != tail || !room);
      end
    end
  endgenerate
endmodule

// LENGTH registers in a row. Many bits are kept in a circular buffer instead.
module weft_delay #(
    parameter WIDTH  = 8,
    parameter LENGTH = 4
) (
    input clk,
    input go,
    input [WIDTH-1:0] in,
    output [WIDTH-1:0] out
);
  localparam LOG = $clog2(LENGTH);
  localparam [31:0] BEHIND = LENGTH - 1;
  localparam [LOG-1:0] ONE = 1;

  generate
    if (LENGTH < 8 || WIDTH * LENGTH < 128) begin : registers
      reg [WIDTH*LENGTH-1:0] line;
      assign out = line[WIDTH*BEHIND+:WIDTH];
      always @(posedge clk) if (go) line <= {line[WIDTH*BEHIND-1:0], in};
    end else begin : buffer
      (* no_rw_check *) reg [WIDTH-1:0] values[0:(1<<LOG)-1];
      reg [LOG-1:0] cursor = 0;
      wire [LOG-1:0] behind = cursor - BEHIND[LOG-1:0];
      reg [WIDTH-1:0] oldest;
      assign out = oldest;
      always @(posedge clk)
        if (go) begin
          values[cursor] <= in;
          oldest <= values[behind];
          cursor <= cursor + ONE;
        end
    end
  endgenerate
endmodule

// __fpga_reg: a register that synthesis neither merges with another nor moves.
module weft_register #(
    parameter WIDTH = 8
) (
    input clk,
    input go,
    input [WIDTH-1:0] in,
    (* keep *) output reg [WIDTH-1:0] out
);
  (* keep *)
  always @(posedge clk) if (go) out <= in;
endmodule
