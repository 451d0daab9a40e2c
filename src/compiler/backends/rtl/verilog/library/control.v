// AXI4-Lite as plain writes and reads of whole registers. `read_data` may follow `read_address` by a cycle.
module weft_control (
    input clk,
    input rst,
    input [23:0] awaddr,
    input awvalid,
    output awready,
    input [31:0] wdata,
    input wvalid,
    output wready,
    output reg bvalid,
    input bready,
    input [23:0] araddr,
    input arvalid,
    output arready,
    output reg [31:0] rdata,
    output reg rvalid,
    input rready,
    output reg write,
    output reg [23:0] write_address,
    output reg [31:0] write_data,
    output reg [23:0] read_address,
    input [31:0] read_data
);
  reg has_address, has_data, is_reading;
  assign awready = !has_address;
  assign wready  = !has_data;
  assign arready = !is_reading && !rvalid;

  always @(posedge clk) begin
    if (awready) write_address <= awaddr;
    if (wready) write_data <= wdata;
    has_address <= has_address ? !(bvalid && bready) : awvalid;
    has_data <= has_data ? !(bvalid && bready) : wvalid;
    write <= has_address && has_data && !write && !bvalid;
    bvalid <= write || (bvalid && !bready);
    if (arready) read_address <= araddr;
    if (is_reading) rdata <= read_data;
    is_reading <= arready && arvalid;
    rvalid <= is_reading || (rvalid && !rready);
    if (rst) {has_address, has_data, write, bvalid, is_reading, rvalid} <= 6'b0;
  end
endmodule

// The status and the counters of one kernel.
module weft_launch (
    input clk,
    input rst,
    input write_status,
    input start_bit,
    output reg start,
    input finish,
    input waits,
    output reg busy,
    output reg done,
    output reg [47:0] cycles,
    output reg [47:0] stalls
);
  reg waited;
  always @(posedge clk) begin
    start  <= write_status && start_bit && !busy;
    busy   <= busy ? !finish : write_status && start_bit;
    done   <= finish || (done && !write_status);
    waited <= waits;
    if (busy) cycles <= cycles + 48'd1;
    if (waited) stalls <= stalls + 48'd1;
    if (start || rst) {cycles, stalls} <= 96'd0;
    if (rst) {start, busy, done, waited} <= 4'b0;
  end
endmodule
