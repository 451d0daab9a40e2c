// RUN: rm -rf %t && mkdir %t && cd %t

// Makefiles cut the version out of this line.
// RUN: aoc --version | grep Build | cut -c 9-10 | FileCheck %s --check-prefix=VERSION
// VERSION: {{^19$}}

// RUN: aoc -march=emulator -v -v -fpc -seed=3 -board=a10-ref -D STEP=77 -report %s -o bin/new.aocx
// RUN: aoc -march=emulator --board a10-ref --no-interleaving default --opt-arg -nocaching -DSTEP=77 %s -o old
// RUN: cmp bin/new.aocx old.aocx
// RUN: weftc old.aocx --target=fpga -emit-llvm | FileCheck %s --check-prefix=STEP
// RUN: grep -q add bin/new/reports/report.html
// RUN: aocl program acl0 old.aocx
// RUN: aoc -rtl -board=a10-ref -DSTEP=77 %s && test -s aoc.aocr && test -s aoc/reports/report.html
// RUN: ioc64 -device=fpga_fast_emu -input=%s -bo="-DSTEP=77 -DAOCL_BOARD_a10_ref" -llvm=- | FileCheck %s --check-prefix=STEP
// STEP: add {{.*}}77

// The flag goes before the variable.
// RUN: env CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE=default aoc -c -board=a10-ref -DSTEP=1 %s -o variable
// RUN: grep -qa channel-depths=default variable.aoco
// RUN: env CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE=default aoc -march=emulator variable.aoco -o flag \
// RUN:   -emulator-channel-depth-model=ignore-depth
// RUN: grep -qa channel-depths=ignore-depth flag.aocx

// A library's C model stands in for its RTL.
// RUN: mkdir lib && echo 'int model(void) { return 77; }' > lib/model.cl
// RUN: echo '<RTL_SPEC><!-- <C_MODEL><FILE name="no.cl"/></C_MODEL> --><C_MODEL><FILE name="model.cl"/></C_MODEL>' > lib/spec.xml
// RUN: echo '<REQUIREMENTS><FILE name="model.v"/></REQUIREMENTS></RTL_SPEC>' >> lib/spec.xml
// RUN: aocl library hdl-comp-pkg lib/spec.xml -o spec.aoco && aocl library create -name lib/rtl spec.aoco
// RUN: aoc -march=emulator -board=a10-ref '-DSTEP=model()' -L lib -l rtl.aoclib %s -o linked
// RUN: weftc linked.aocx --target=fpga -emit-llvm | FileCheck %s --check-prefix=STEP

// RUN: aocl link-config | grep -q -e -lOpenCL
// RUN: aocl compile-config | sed "s/^-I//; s,/include $,/host/include/CL/opencl.h," | xargs test -f
// RUN: echo '#include <CL/opencl.h>' > host.c
// RUN: echo '_Static_assert(CL_MEM_BANK_2_ALTERA == 0x20000 && CL_CHANNEL_1_INTELFPGA == 0x10000, "");' >> host.c
// RUN: aocl compile-config | xargs clang -fsyntax-only host.c

// RUN: not aoc -board=a10-ref -DSTEP=1 %s 2> errors
// RUN: not aoc -march=board %s 2>> errors
// RUN: not aoc -faster %s 2>> errors
// RUN: not aoc -march=emulator -l absent.aoclib %s 2>> errors
// RUN: cp host.c board.aocx && not aoc -march=emulator board.aocx -o other 2>> errors
// RUN: not aocl program acl0 board.aocx 2>> errors
// RUN: not aocl flash 2>> errors
// RUN: FileCheck %s --check-prefix=REFUSED < errors
// REFUSED: aoc: error: Weft makes no bitstream {{.*}} Add '-march=emulator'
// REFUSED-NEXT: '-march=board' cannot be honoured
// REFUSED-NEXT: '-faster' is not known
// REFUSED-NEXT: cannot find the library 'absent.aoclib'
// REFUSED-NEXT: 'board.aocx' was not made by Weft
// REFUSED-NEXT: aocl: error: cannot load 'board.aocx'{{.*}} 'aoc -march=emulator'
// REFUSED-NEXT: 'flash' is not a command

int model(void);

#if INTELFPGA_CL && AOCL_BOARD_a10_ref
kernel void add(global int* x) { *x += STEP; }
#endif
