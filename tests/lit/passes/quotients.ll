; RUN: weftc %s --target=x86-64-v4 --passes=refine-quotients | FileCheck %s

; CHECK-LABEL: @relaxed(
; CHECK-COUNT-2: call <16 x float> @llvm.x86.avx512.rcp14.ps.512
; CHECK: fcmp ord
; CHECK-NOT: fdiv
define <32 x float> @relaxed(<32 x float> %a, <32 x float> %b) {
  %quotient = fdiv fast <32 x float> %a, %b
  ret <32 x float> %quotient
}

; CHECK-LABEL: @strict(
; CHECK-NEXT: fdiv
define <16 x float> @strict(<16 x float> %a, <16 x float> %b) {
  %quotient = fdiv <16 x float> %a, %b
  ret <16 x float> %quotient
}
