; RUN: weftc %s --target=x86-64-v3 --passes=refine-quotients | FileCheck %s

; CHECK-LABEL: @relaxed(
; CHECK-COUNT-2: call <8 x float> @llvm.x86.avx.rcp.ps.256
; CHECK: fcmp ord
; CHECK-NOT: fdiv
define <16 x float> @relaxed(<16 x float> %a, <16 x float> %b) {
  %quotient = fdiv fast <16 x float> %a, %b
  ret <16 x float> %quotient
}

; CHECK-LABEL: @strict(
; CHECK-NEXT: fdiv
define <16 x float> @strict(<16 x float> %a, <16 x float> %b) {
  %quotient = fdiv <16 x float> %a, %b
  ret <16 x float> %quotient
}
