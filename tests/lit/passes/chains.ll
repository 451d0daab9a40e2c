; RUN: weftc %s --target=x86-64-v4 --passes=join-ternary-logic | FileCheck %s --check-prefix=JOINED
; RUN: weftc %s --target=x86-64-v3 --passes=join-ternary-logic | FileCheck %s --check-prefix=APART
; RUN: weftc %s --target=x86-64-v4 --passes=shorten-chains | FileCheck %s --check-prefix=SHORT

; JOINED-LABEL: @majority(
; JOINED-COUNT-2: call <16 x i32> @llvm.x86.avx512.pternlog.d.512({{.*}}, i32 232)
; JOINED-NOT: xor
; JOINED: ret
; APART-NOT: pternlog
define <32 x i32> @majority(<32 x i32> %a, <32 x i32> %b, <32 x i32> %c) {
  %both = and <32 x i32> %a, %b
  %one = xor <32 x i32> %a, %b
  %third = and <32 x i32> %one, %c
  %most = or <32 x i32> %both, %third
  ret <32 x i32> %most
}

; SHORT-LABEL: @late(
; SHORT: load i32, ptr @term
; SHORT: [[EARLY:%.*]] = add <4 x i32>
; SHORT-NEXT: [[ALL:%.*]] = add <4 x i32> [[EARLY]], %late
; SHORT-NEXT: ret <4 x i32> [[ALL]]
define <4 x i32> @late(ptr %p, <4 x i32> %early) {
  %q = load ptr, ptr %p
  %r = load ptr, ptr %q
  %s = load ptr, ptr %r
  %late = load <4 x i32>, ptr %s
  %sum = add nsw <4 x i32> %late, %early
  %all = add nsw <4 x i32> %sum, splat (i32 7)
  ret <4 x i32> %all
}
