// From the AXI4 master of `weft_bus` to an Avalon-MM host with bursts and byte addresses. Avalon keeps
// transfers in order, so a write counts as done once its last word is accepted.
module weft_avalon #(
    parameter BUS = 64,
    parameter ID  = 1
) (
    input clk,
    input rst,
    input [ID-1:0] arid,
    input [31:0] araddr,
    input [7:0] arlen,
    input arvalid,
    output arready,
    output [ID-1:0] rid,
    output [8*BUS-1:0] rdata,
    output rvalid,
    input [ID-1:0] awid,
    input [31:0] awaddr,
    input [7:0] awlen,
    input awvalid,
    output awready,
    input [8*BUS-1:0] wdata,
    input [BUS-1:0] wstrb,
    input wlast,
    input wvalid,
    output wready,
    output [ID-1:0] bid,
    output bvalid,
    output [31:0] address,
    output [4:0] burstcount,
    output read,
    output write,
    output [8*BUS-1:0] writedata,
    output [BUS-1:0] byteenable,
    input waitrequest,
    input [8*BUS-1:0] readdata,
    input readdatavalid
);
  reg is_writing;
  reg [3:0] beat;
  wire [3:0] length;
  wire room, is_reading;
  assign read = !is_writing && arvalid && room;
  assign write = is_writing && awvalid && wvalid;
  assign address = is_writing ? awaddr : araddr;
  assign burstcount = (is_writing ? awlen[4:0] : arlen[4:0]) + 5'd1;
  assign writedata = wdata;
  assign byteenable = is_writing ? wstrb : {BUS{1'b1}};
  assign arready = read && !waitrequest;
  assign wready = write && !waitrequest;
  assign awready = wready && wlast;
  assign {bvalid, bid} = {awready, awid};
  assign {rvalid, rdata} = {readdatavalid, readdata};

  weft_fifo #(ID + 4, 5) reads (
      clk, rst, arready, {arid, arlen[3:0]}, room, rvalid && beat == length, {rid, length}, is_reading);
  always @(posedge clk) begin
    if (rvalid) beat <= beat == length ? 4'd0 : beat + 4'd1;
    // The two directions take turns between bursts.
    if (is_writing ? arvalid && (awready || !awvalid) : awvalid && (arready || !read)) is_writing <= !is_writing;
    if (rst) {is_writing, beat} <= 5'b0;
  end
endmodule
