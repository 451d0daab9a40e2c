// With WEFT_NATIVE_FLOATS, a simulator calls the CPU's own arithmetic in place of these operators' logic.
`ifdef WEFT_NATIVE_FLOATS
import "DPI-C" pure function int unsigned weft_fadd32(int unsigned a, int unsigned b);
import "DPI-C" pure function int unsigned weft_fmul32(int unsigned a, int unsigned b);
import "DPI-C" pure function int unsigned weft_fdiv32(int unsigned a, int unsigned b);
import "DPI-C" pure function int unsigned weft_fma32(int unsigned a, int unsigned b, int unsigned c);
import "DPI-C" pure function int unsigned weft_fsqrt32(int unsigned a);
import "DPI-C" pure function longint unsigned weft_fadd64(longint unsigned a, longint unsigned b);
import "DPI-C" pure function longint unsigned weft_fmul64(longint unsigned a, longint unsigned b);
import "DPI-C" pure function longint unsigned weft_fdiv64(longint unsigned a, longint unsigned b);
import "DPI-C" pure function longint unsigned weft_fma64(longint unsigned a, longint unsigned b, longint unsigned c);
import "DPI-C" pure function longint unsigned weft_fsqrt64(longint unsigned a);
`endif
