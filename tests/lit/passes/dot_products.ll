; RUN: weftc %s --target=x86-64-v3 --passes=lower-dot-products | FileCheck %s --check-prefix=PAIRS
; RUN: weftc %s --target=aarch64:neoverse-n1 --passes=lower-dot-products | FileCheck %s --check-prefix=NEON
; RUN: weftc %s --target=aarch64:cortex-a53 --passes=lower-dot-products | FileCheck %s --check-prefix=PLAIN

; The sum that follows becomes the instruction's own.
; PAIRS-COUNT-2: call <8 x i32> @llvm.x86.avx2.pmadd.wd
; NEON-COUNT-2: call <4 x i32> @llvm.aarch64.neon.sdot
; NEON-NOT: add
; PLAIN-COUNT-4: mul <8 x i32>
define <8 x i32> @accumulate(<8 x i32> %sum, <8 x i32> %a, <8 x i32> %b) {
  %product = call <8 x i32> @__weft_dot_ss.8(<8 x i32> %a, <8 x i32> %b)
  %result = add <8 x i32> %sum, %product
  ret <8 x i32> %result
}

declare <8 x i32> @__weft_dot_ss.8(<8 x i32>, <8 x i32>)
