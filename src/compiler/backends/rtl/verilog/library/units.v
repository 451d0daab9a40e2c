// Joins consecutive words into bursts of up to BURST. A burst also ends at a 4 KiB boundary, at `flush`, and
// once it is 16 cycles old. `weight` is summed over each.
module weft_bursts #(
    parameter BUS = 64,
    parameter BURST = 16,
    parameter WORD = 32 - $clog2(BUS)
) (
    input clk,
    input rst,
    input push,
    input [WORD-1:0] word,
    input [7:0] weight,
    output room,
    input flush,
    output closes,
    output reg [11:0] total,
    output command_valid,
    output [35:0] command,
    input command_taken
);
  localparam SHIFT = $clog2(BUS);
  localparam [31:0] LONGEST = BURST - 1;
  localparam [WORD-1:0] ONE = 1;
  reg is_open;
  reg [WORD-1:0] first, next;
  reg [3:0] length;
  reg [4:0] age;
  wire is_full = length == LONGEST[3:0] || next[11-SHIFT:0] == 0;
  wire goes_on = is_open && !is_full && word == next;
  assign closes = is_open && room && (push ? !goes_on : flush || is_full || age[4]);
  assign command[SHIFT-1:0] = 0;

  weft_fifo #(WORD + 4, BURST > 1 ? 4 : 1) commands (
      clk, rst, closes, {length, first}, room, command_taken, command[35:SHIFT], command_valid);
  always @(posedge clk) begin
    if (!age[4]) age <= age + 5'd1;
    if (push) begin
      next <= word + ONE;
      length <= goes_on ? length + 4'd1 : 4'd0;
      total <= (goes_on ? total : 12'd0) + {4'd0, weight};
      if (!goes_on) {first, age} <= {word, 5'd0};
    end
    is_open <= !rst && (push || (is_open && !closes));
  end
endmodule

// Loads BYTES bytes from any multiple of ALIGN. With REUSE, a request that starts in the word which the one
// before ended in does not fetch that again, unless `forget` came between. 2**LOG requests and 2**WORDS_LOG
// words may be on their way.
module weft_load_unit #(
    parameter BUS = 64,
    parameter BYTES = 4,
    parameter ALIGN = 4,
    parameter BURST = 16,
    parameter REUSE = 1,
    parameter LOG = 7,
    parameter WORDS_LOG = 7
) (
    input clk,
    input rst,
    input forget,
    input request,
    input [31:0] request_data,
    output request_ready,
    input reply,
    output [8*BYTES-1:0] reply_data,
    output reg reply_ready,
    output command_valid,
    output [35:0] command,
    input command_taken,
    input arrives,
    input [8*BUS-1:0] word
);
  localparam SHIFT = $clog2(BUS);
  localparam WORD = 32 - SHIFT;
  // The most words that a request touches, and the bits that count them.
  localparam SPAN = (2 * BUS - ALIGN + BYTES - 1) / BUS;
  localparam COUNT = $clog2(SPAN + 1);
  localparam [31:0] LAST = BYTES - 1, MASK = BUS - ALIGN, TOP = SPAN - 1;
  localparam [COUNT-1:0] ONE = 1;
  localparam [WORDS_LOG:0] ONE_CREDIT = 1;

  // Each request is planned: which words it needs, and where its bytes lie among the latest to arrive.
  wire [31:0] address;
  wire has_request, has_plan_room, has_burst_room, has_plan, has_word, has_word_room, closes;
  wire [11:0] total;
  wire [WORD-1:0] first = address[31:SHIFT];
  wire [31:0] offset = address & MASK;
  wire [31:0] further = SPAN == 1 ? 32'd0 : (offset + LAST) >> SHIFT;
  wire [31:0] place = ((TOP - further) << SHIFT) | offset;
  reg [WORD-1:0] latest, fetched;
  reg knows_latest;
  reg [COUNT-1:0] left;
  reg [WORDS_LOG:0] owed;
  wire reuses = REUSE != 0 && knows_latest && latest == first;
  wire [COUNT-1:0] needed = reuses ? further[COUNT-1:0] : further[COUNT-1:0] + ONE;
  wire fetches = left != 0 && has_burst_room && !owed[WORDS_LOG];
  wire plans = has_request && has_plan_room && (left == 0 || (left == ONE && fetches));

  // Then its words are shifted into a window.
  wire [COUNT-1:0] wanted;
  wire [COUNT+SHIFT-1:0] planned_place;
  wire [8*BUS-1:0] oldest;
  reg [COUNT-1:0] got;
  reg [COUNT+SHIFT-1:0] shown_place;
  reg [8*BUS*SPAN-1:0] window;
  wire [8*BUS*(SPAN+1)-1:0] longer = {oldest, window};
  wire steps = has_plan && (!reply_ready || reply) && (wanted == 0 || has_word);
  wire shifts = steps && wanted != 0;
  wire completes = steps && (wanted == 0 || got + ONE == wanted);
  wire [31:0] shown = {{32 - COUNT - SHIFT{1'b0}}, shown_place} & (SPAN == 1 ? MASK : -ALIGN);
  assign reply_data = window[8*shown+:8*BYTES];

  weft_fifo #(32, 1) requests (clk, rst, request, request_data, request_ready, plans, address, has_request);
  weft_fifo #(2 * COUNT + SHIFT, LOG) planned (
      clk, rst, plans, {needed, place[COUNT+SHIFT-1:0]}, has_plan_room, completes, {wanted, planned_place}, has_plan);
  weft_bursts #(BUS, BURST) bursts (
      clk, rst, fetches, fetched, 8'd0, has_burst_room, 1'b0, closes, total, command_valid, command, command_taken);
  weft_fifo #(8 * BUS, WORDS_LOG) words (clk, rst, arrives, word, has_word_room, shifts, oldest, has_word);

  always @(posedge clk) begin
    if (fetches) {fetched, left} <= {fetched + {{WORD - 1{1'b0}}, 1'b1}, left - ONE};
    if (plans) begin
      fetched <= reuses ? first + {{WORD - 1{1'b0}}, 1'b1} : first;
      latest <= first + further[WORD-1:0];
      left <= needed;
    end
    knows_latest <= !rst && !forget && (knows_latest || plans);
    if (fetches != shifts) owed <= fetches ? owed + ONE_CREDIT : owed - ONE_CREDIT;
    if (shifts) window <= longer[8*BUS+:8*BUS*SPAN];
    if (steps) got <= completes ? {COUNT{1'b0}} : got + ONE;
    if (completes) shown_place <= planned_place;
    reply_ready <= completes || (reply_ready && !reply);
    if (rst) {left, owed, got, reply_ready} <= 0;
  end
endmodule

// Stores up to BYTES bytes at any multiple of ALIGN. A request is {a bit for each byte, data, address}.
// Neighbours merge into words, and those into bursts. Each request has a reply once memory has it, which
// must be taken if REPLIES is set. `hurry` ends the wait for neighbours.
module weft_store_unit #(
    parameter BUS = 64,
    parameter BYTES = 4,
    parameter ALIGN = 4,
    parameter BURST = 16,
    parameter REPLIES = 0,
    parameter LOG = 5
) (
    input clk,
    input rst,
    input hurry,
    input request,
    input [32+9*BYTES-1:0] request_data,
    output request_ready,
    input reply,
    output reg reply_ready,
    output reg idle,
    output command_valid,
    output [35:0] command,
    input command_taken,
    output [9*BUS-1:0] word,
    input word_taken,
    input done
);
  localparam SHIFT = $clog2(BUS);
  localparam WORD = 32 - SHIFT;
  localparam SPAN = (2 * BUS - ALIGN + BYTES - 1) / BUS;
  localparam COUNT = $clog2(SPAN + 1);
  localparam [31:0] LAST = BYTES - 1, MASK = BUS - ALIGN;
  localparam [COUNT-1:0] ONE = 1;

  // The request's bytes are spread over words, with one to spare.
  wire [31:0] address;
  wire [8*BYTES-1:0] data;
  wire [BYTES-1:0] bytes;
  wire has_request, has_word_room, has_burst_room, has_total_room, has_word, is_writing, closes;
  wire [31:0] offset = address & MASK;
  wire [31:0] further = SPAN == 1 ? 32'd0 : (offset + LAST) >> SHIFT;
  wire [8*BUS*(SPAN+1)-1:0] spread = {{8 * (BUS * (SPAN + 1) - BYTES) {1'b0}}, data} << 8 * offset;
  wire [BUS*(SPAN+1)-1:0] strobed = {{BUS * (SPAN + 1) - BYTES{1'b0}}, bytes} << offset;
  reg [COUNT-1:0] counted;
  wire [COUNT-1:0] part = SPAN == 1 ? {COUNT{1'b0}} : counted;
  wire [16*BUS-1:0] pair = spread[8*BUS*part+:16*BUS];
  wire [2*BUS-1:0] pair_strobes = strobed[BUS*part+:2*BUS];
  wire [WORD-1:0] number = address[31:SHIFT] + {{WORD - COUNT{1'b0}}, part};

  // One word is open for more bytes. A request that goes on into the next leaves that one open.
  reg is_open;
  reg [WORD-1:0] open_number;
  reg [8*BUS-1:0] open_data;
  reg [BUS-1:0] open_strobes;
  reg [7:0] open_requests;
  reg [4:0] quiet;
  wire has_room = has_word_room && has_burst_room && has_total_room;
  wire steps = has_request && has_room;
  wire merges = steps && is_open && open_number == number && !open_requests[7];
  wire spills = merges && part != further[COUNT-1:0];
  wire completes = steps && (spills ? part + ONE : part) == further[COUNT-1:0];
  wire is_urgent = hurry || BURST == 1;
  wire sends = is_open && has_room && (steps ? spills || !merges : is_urgent || quiet[4] || &open_strobes);
  wire [BUS-1:0] added = merges ? pair_strobes[BUS-1:0] : {BUS{1'b0}};
  wire [8*BUS-1:0] added_bits;
  genvar k;
  generate
    for (k = 0; k < BUS; k = k + 1) begin : each_byte
      assign added_bits[8*k+:8] = {8{added[k]}};
    end
  endgenerate
  wire [8*BUS-1:0] merged = (pair[8*BUS-1:0] & added_bits) | (open_data & ~added_bits);

  wire [11:0] total, finished;
  reg [15:0] pending, replies;
  wire [15:0] settled = done ? {4'd0, finished} : 16'd0;
  wire [15:0] still_pending = pending - settled;
  wire [15:0] more_replies = replies + settled;

  weft_fifo #(32 + 9 * BYTES, 1) requests (
      clk, rst, request, request_data, request_ready, completes, {bytes, data, address}, has_request);
  weft_fifo #(9 * BUS, LOG) words (
      clk, rst, sends, {open_strobes | added, merged}, has_word_room, word_taken, word, has_word);
  weft_bursts #(BUS, BURST) bursts (
      clk, rst, sends, open_number, open_requests, has_burst_room, is_urgent && !is_open && !has_request,
      closes, total, command_valid, command, command_taken);
  // A burst may close without a new word, so this queue keeps a place for the one that is open.
  reg [LOG+1:0] unanswered;
  localparam [LOG+1:0] ONE_BURST = 1, MOST_BURSTS = (2 << LOG) - 1;
  wire unused_room;
  assign has_total_room = unanswered < MOST_BURSTS;
  weft_fifo #(12, LOG + 1) totals (clk, rst, closes, total, unused_room, done, finished, is_writing);

  always @(posedge clk) begin
    if (!quiet[4]) quiet <= quiet + 5'd1;
    if (steps) begin
      counted <= completes ? {COUNT{1'b0}} : spills ? part + ONE + ONE : part + ONE;
      open_number <= spills ? number + {{WORD - 1{1'b0}}, 1'b1} : number;
      open_data <= spills ? pair[8*BUS+:8*BUS] : merges ? merged : pair[8*BUS-1:0];
      open_strobes <= spills ? pair_strobes[BUS+:BUS] : merges ? open_strobes | added : pair_strobes[BUS-1:0];
      open_requests <= (merges && !spills ? open_requests : 8'd0) + {7'd0, completes};
      quiet <= 5'd0;
    end
    is_open <= steps || (is_open && !sends);
    if (closes != done) unanswered <= closes ? unanswered + ONE_BURST : unanswered - ONE_BURST;
    pending <= request ? still_pending + 16'd1 : still_pending;
    idle <= !request && still_pending == 0;
    replies <= reply ? more_replies - 16'd1 : more_replies;
    reply_ready <= REPLIES != 0 && (reply ? more_replies != 16'd1 : more_replies != 0);
    if (rst) {counted, is_open, unanswered, pending, replies, reply_ready, idle} <= 1;
  end
endmodule
