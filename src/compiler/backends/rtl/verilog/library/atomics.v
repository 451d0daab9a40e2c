// Performs the atomic operations of all kernels, one after the other. A request is {log2 of the size in
// bytes, operation, expected value, operand, address}, and its reply is the old value.
module weft_atomic_unit #(
    parameter BUS = 64,
    parameter COUNT = 1,
    parameter ID = 1
) (
    input clk,
    input rst,
    input [COUNT-1:0] request,
    input [166*COUNT-1:0] request_data,
    output [COUNT-1:0] request_ready,
    input [COUNT-1:0] reply,
    output [64*COUNT-1:0] reply_data,
    output [COUNT-1:0] reply_ready,
    output reg read_valid,
    output [35:0] command,
    input read_taken,
    input arrives,
    input [8*BUS-1:0] read_word,
    output reg write_valid,
    input write_taken,
    output [9*BUS-1:0] write_word,
    input done
);
  localparam SHIFT = $clog2(BUS);
  wire [COUNT-1:0] has_request, has_room, grants;
  wire [166*COUNT-1:0] waiting;
  wire [ID-1:0] id;
  reg [COUNT-1:0] owner;
  reg [31:0] address;
  reg [63:0] operand, expected, old, updated;
  reg [3:0] operation;
  reg [1:0] size;
  reg has_old;

  genvar k;
  generate
    for (k = 0; k < COUNT; k = k + 1) begin : site
      weft_fifo #(166, 1) requests (
          clk, rst, request[k], request_data[166*k+:166], request_ready[k], grants[k], waiting[166*k+:166],
          has_request[k]);
      weft_fifo #(64, 1) replies (
          clk, rst, done && owner[k], old, has_room[k], reply[k], reply_data[64*k+:64], reply_ready[k]);
    end
  endgenerate
  weft_arbiter #(COUNT, ID) arbiter (clk, rst, owner == 0, has_request & has_room, grants, id);

  // With their highest bits on top, values of all sizes compare alike.
  wire [5:0] spare = 6'd0 - (6'd8 << size);
  wire [63:0] high_old = old << spare, high_operand = operand << spare;
  wire is_below = high_old < high_operand;
  wire is_less = is_below ^ high_old[63] ^ high_operand[63];
  wire [8*BUS-1:0] lowered = read_word >> {address[SHIFT-1:0], 3'd0};
  wire [8*BUS+63:0] raised = {{8 * BUS{1'b0}}, updated} << {address[SHIFT-1:0], 3'd0};
  wire [BUS+7:0] strobes = {{BUS{1'b0}}, 8'hff >> spare[5:3]} << address[SHIFT-1:0];
  assign command = {4'd0, address[31:SHIFT], {SHIFT{1'b0}}};
  assign write_word = {strobes[BUS-1:0], raised[8*BUS-1:0]};

  always @(posedge clk) begin
    if (|grants) {size, operation, expected, operand, address} <= waiting[166*id+:166];
    if (arrives) old <= lowered[63:0];
    case (operation)
      4'd0: updated <= operand;
      4'd1: updated <= old + operand;
      4'd2: updated <= old - operand;
      4'd3: updated <= old & operand;
      4'd4: updated <= old | operand;
      4'd5: updated <= old ^ operand;
      4'd6: updated <= is_less ? operand : old;
      4'd7: updated <= is_less ? old : operand;
      4'd8: updated <= is_below ? operand : old;
      4'd9: updated <= is_below ? old : operand;
      default: updated <= high_old == expected << spare ? operand : old;
    endcase
    owner <= done ? {COUNT{1'b0}} : owner | grants;
    read_valid <= |grants || (read_valid && !read_taken);
    has_old <= arrives;
    write_valid <= has_old || (write_valid && !write_taken);
    if (rst) {owner, read_valid, has_old, write_valid} <= 0;
  end
endmodule
