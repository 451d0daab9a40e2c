// RUN: not weftc %s --target=rtl -o %t -DPRINTF 2>&1 | FileCheck %s --check-prefix=PRINTF
// RUN: not weftc %s --target=rtl -o %t -DIMAGE 2>&1 | FileCheck %s --check-prefix=IMAGE
// RUN: not weftc %s --target=rtl -o %t -DVARIABLE -cl-std=CL2.0 2>&1 | FileCheck %s --check-prefix=VARIABLE
// RUN: not weftc %s --target=rtl -o %t -DPOINTER -cl-std=CL2.0 2>&1 | FileCheck %s --check-prefix=POINTER
// RUN: not weftc %s --target=rtl -o %t -DCHANNEL 2>&1 | FileCheck %s --check-prefix=CHANNEL

// The report for the emulator's target goes on without the hardware.
// RUN: weftc %s --target=fpga --report -DPRINTF | FileCheck %s --check-prefixes=REPORT,PRINTF
// REPORT: Load/store units

// RUN: not weftc %s --target=rtl -o %t --part=virtex 2> %t.errors
// RUN: not weftc %s --target=rtl -o %t --clock=fast 2>> %t.errors
// RUN: not weftc %s --target=rtl -o %t --bus-bits=100 2>> %t.errors
// RUN: not weftc %s --target=rtl --target=host 2>> %t.errors
// RUN: not weftc %s --synth=ecp5-85k --report 2>> %t.errors
// RUN: FileCheck %s --check-prefix=USAGE < %t.errors
// USAGE: there is no part 'virtex'; name one of arria10,
// USAGE: '--clock=fast' needs a whole number of MHz
// USAGE: '--bus-bits=100' needs 64, 128, 256 or 512
// USAGE: goes with no other target
// USAGE: '--synth' writes NAME.v and NAME.bit

#ifdef VARIABLE
global int shared;
#endif
channel int links[2];

kernel void k(global int* data, read_only image2d_t image, int n) {
#ifdef PRINTF
  // PRINTF: refusals.cl:[[@LINE+1]]: Weft cannot build hardware for printf
  printf("%d\n", *data);
#elif defined IMAGE
  // IMAGE: refusals.cl:[[@LINE+1]]: Weft cannot build hardware for an image
  *data = get_image_width(image);
#elif defined VARIABLE
  // VARIABLE: refusals.cl:[[@LINE+1]]: Weft cannot build hardware for the variable 'shared' at program scope
  shared += n;
#elif defined POINTER
  local int tile[8];
  int* either = n ? (int*)tile : (int*)data;
  // POINTER: refusals.cl:[[@LINE+1]]: Weft cannot build hardware for a pointer that may lead to a buffer or to on-chip memory
  either[n] = 1;
#elif defined CHANNEL
  // CHANNEL: channel 'links[1]' may be written by both 'k' at {{.*}}:[[@LINE+1]] and 'other'
  write_channel_intel(links[n], 1);
#endif
}

kernel void other(void) { write_channel_intel(links[1], 2); }
