// Grants one of the requests in each cycle that allows it, in turn.
module weft_arbiter #(
    parameter COUNT = 2,
    parameter ID = 1
) (
    input clk,
    input rst,
    input may_grant,
    input [COUNT-1:0] requests,
    output [COUNT-1:0] grants,
    output reg [ID-1:0] id
);
  localparam [COUNT-1:0] ONE = 1;
  reg  [COUNT-1:0] ahead;
  wire [COUNT-1:0] eligible = |(requests & ahead) ? requests & ahead : requests;
  wire [COUNT-1:0] first = eligible & ~(eligible - ONE);
  assign grants = may_grant ? first : {COUNT{1'b0}};

  integer k;
  always @* begin
    id = {ID{1'b0}};
    for (k = 0; k < COUNT; k = k + 1) if (first[k]) id = id | k[ID-1:0];
  end
  always @(posedge clk)
    if (rst) ahead <= {COUNT{1'b0}};
    else if (|grants) ahead <= ~(first | (first - ONE));
endmodule

// Puts the bursts of all units on one AXI4 master. A command is {beats - 1, address}, and a written word is
// {strobes, data}. Each unit has an ID of its own, has room for what it reads, and has what it writes at
// hand, so none can block the bus.
module weft_bus #(
    parameter BUS = 64,
    parameter READERS = 1,
    parameter WRITERS = 1,
    parameter ID = 1
) (
    input clk,
    input rst,
    input [READERS-1:0] read_valid,
    input [36*READERS-1:0] read_command,
    output [READERS-1:0] read_taken,
    output reg [READERS-1:0] read_arrives,
    output reg [8*BUS-1:0] read_word,
    input [WRITERS-1:0] write_valid,
    input [36*WRITERS-1:0] write_command,
    output [WRITERS-1:0] write_taken,
    input [9*BUS*WRITERS-1:0] write_word,
    output [WRITERS-1:0] write_pops,
    output reg [WRITERS-1:0] write_done,
    output reg [ID-1:0] arid,
    output reg [31:0] araddr,
    output [7:0] arlen,
    output reg arvalid,
    input arready,
    input [ID-1:0] rid,
    input [8*BUS-1:0] rdata,
    input rvalid,
    output reg [ID-1:0] awid,
    output reg [31:0] awaddr,
    output [7:0] awlen,
    output reg awvalid,
    input awready,
    output [8*BUS-1:0] wdata,
    output [BUS-1:0] wstrb,
    output wlast,
    output wvalid,
    input wready,
    input [ID-1:0] bid,
    input bvalid
);
  localparam [READERS-1:0] FIRST_READER = 1;
  localparam [WRITERS-1:0] FIRST_WRITER = 1;
  wire [ID-1:0] reader, writer, sender;
  reg [3:0] read_length, write_length, beat;
  wire [3:0] length;
  wire room;
  wire [35:0] command = write_command[36*writer+:36];
  assign arlen = {4'b0, read_length};
  assign awlen = {4'b0, write_length};

  weft_arbiter #(READERS, ID) reads (clk, rst, !arvalid || arready, read_valid, read_taken, reader);
  weft_arbiter #(WRITERS, ID) writes (clk, rst, room && (!awvalid || awready), write_valid, write_taken, writer);
  // Data goes out in the order of the addresses.
  weft_fifo #(ID + 4, 2) senders (
      clk, rst, |write_taken, {writer, command[35:32]}, room, wvalid && wready && wlast, {sender, length}, wvalid);
  assign {wstrb, wdata} = write_word[9*BUS*sender+:9*BUS];
  assign wlast = beat == length;
  assign write_pops = wvalid && wready ? FIRST_WRITER << sender : {WRITERS{1'b0}};

  always @(posedge clk) begin
    if (|read_taken) {arid, read_length, araddr} <= {reader, read_command[36*reader+:36]};
    if (|write_taken) {awid, write_length, awaddr} <= {writer, command};
    arvalid <= !rst && (|read_taken || (arvalid && !arready));
    awvalid <= !rst && (|write_taken || (awvalid && !awready));
    if (wvalid && wready) beat <= wlast ? 4'd0 : beat + 4'd1;
    if (rst) beat <= 4'd0;
    if (rvalid) read_word <= rdata;
    read_arrives <= rvalid && !rst ? FIRST_READER << rid : {READERS{1'b0}};
    write_done <= bvalid && !rst ? FIRST_WRITER << bid : {WRITERS{1'b0}};
  end
endmodule
