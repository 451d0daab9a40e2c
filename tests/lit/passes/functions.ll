; The passes that need no kernel.

; RUN: weftc %s --target=x86-64-v3 --passes=answer-fma | FileCheck %s --check-prefix=FMA
; RUN: weftc %s --target=x86-64-v2 --passes=answer-fma | FileCheck %s --check-prefix=NO-FMA
; FMA: ret i1 true
; NO-FMA: ret i1 false
define i1 @fma() {
  %has = call i1 @__weft_has_fma()
  ret i1 %has
}

; RUN: weftc %s --passes=guard-division | FileCheck %s --check-prefix=DIVIDE
; DIVIDE: [[SAFE:%.*]] = call i32 @llvm.umax.i32(i32 %b, i32 1)
; DIVIDE: udiv i32 %a, [[SAFE]]
; DIVIDE: sdiv i32 %q, 7
define i32 @divide(i32 %a, i32 %b) {
  %q = udiv i32 %a, %b
  %r = sdiv i32 %q, 7
  ret i32 %r
}

; RUN: weftc %s --target=aarch64 --passes=divide-roots | FileCheck %s --check-prefix=EXACT
; EXACT: [[ROOT:%.*]] = call float @llvm.sqrt.f32(float %x)
; EXACT: fdiv float 1.0{{.*}}, [[ROOT]]
; RUN: weftc %s --target=x86-64-v3 --passes=divide-roots,refine-roots | FileCheck %s --check-prefix=REFINED
; REFINED: @llvm.x86.sse.rsqrt.ps
; REFINED: br i1
; REFINED: @llvm.sqrt.f32
; RUN: weftc %s --target=nvptx --passes=lower-approximations | FileCheck %s --check-prefix=APPROXIMATE
; APPROXIMATE: call float @llvm.nvvm.rsqrt.approx.f(float %x)
define float @root(float %x) {
  %r = call float @__weft_math_rsqrt_float(float %x)
  ret float %r
}

; RUN: weftc %s --target=x86-64-v3 --passes=promote-half | FileCheck %s --check-prefix=PROMOTE
; PROMOTE: [[WIDE:%.*]] = call <4 x float> @llvm.fmuladd.v4f32
; PROMOTE: fptrunc <4 x float> [[WIDE]] to <4 x half>
; RUN: weftc %s --target=x86-64-v2 --passes=emulate-half | FileCheck %s --check-prefix=EMULATE
; EMULATE-LABEL: @halves
; EMULATE-NOT: fsub <4 x half>
; EMULATE: fsub <4 x float>
define <4 x half> @halves(<4 x half> %x) {
  %y = call <4 x half> @llvm.fmuladd.v4f16(<4 x half> %x, <4 x half> %x, <4 x half> %x)
  %z = fsub <4 x half> %y, %x
  ret <4 x half> %z
}

; RUN: weftc %s --passes=lower-local-atomics | FileCheck %s --check-prefix=ATOMIC
; ATOMIC: load i32, ptr addrspace(3) %local
; ATOMIC: store i32 {{.*}}, ptr addrspace(3) %local
; ATOMIC: atomicrmw add ptr addrspace(1) %global
define void @atomics(ptr addrspace(3) %local, ptr addrspace(1) %global) {
  atomicrmw add ptr addrspace(3) %local, i32 1 monotonic
  atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
  ret void
}

; RUN: weftc %s --passes=skip-idle-atomics | FileCheck %s --check-prefix=IDLE
; IDLE-LABEL: @updates
; IDLE: [[ADDS:%.*]] = icmp ne i32 {{.*}}, 0
; IDLE-NEXT: br i1 [[ADDS]]
; IDLE: atomicrmw add ptr %p, i32 %v monotonic
; IDLE: [[SEEN:%.*]] = load atomic i32, ptr %p monotonic
; IDLE: br i1
; IDLE: %least = atomicrmw min ptr %p, i32 %v monotonic
; IDLE: [[RESULT:%.*]] = phi i32 [ [[SEEN]], {{.*}} ], [ %least, {{.*}} ]
; IDLE-NEXT: %ticket = atomicrmw add ptr %p, i32 [[RESULT]] monotonic
; IDLE-NEXT: atomicrmw or ptr %p, i32 %v seq_cst
; IDLE-NEXT: ret i32 %ticket
define i32 @updates(ptr %p, i32 %v) {
  atomicrmw add ptr %p, i32 %v monotonic
  %least = atomicrmw min ptr %p, i32 %v monotonic
  %ticket = atomicrmw add ptr %p, i32 %least monotonic
  atomicrmw or ptr %p, i32 %v seq_cst
  ret i32 %ticket
}

; RUN: weftc %s --passes=relax-alignment | FileCheck %s --check-prefix=ALIGN
; ALIGN: load <8 x float>, ptr addrspace(1) %p, align 8
; ALIGN: @llvm.masked.load.v8f32.p1(ptr addrspace(1) align 8 %p
; ALIGN: store <8 x float> %v, ptr %own, align 32
; RUN: weftc %s --variant=stream --passes=fence-streams | FileCheck %s --check-prefix=FENCE
; FENCE: store <8 x float> %v
; FENCE-NEXT: fence seq_cst
; RUN: weftc %s --target=amdgcn --passes=move-to-stack-space | FileCheck %s --check-prefix=STACK
; STACK: [[OWN:%.*]] = alloca <8 x float>, align 32, addrspace(5)
; STACK: addrspacecast ptr addrspace(5) [[OWN]] to ptr
define void @aligned(ptr addrspace(1) %p) {
  %own = alloca <8 x float>, align 32
  %v = load <8 x float>, ptr addrspace(1) %p, align 32
  call <8 x float> @llvm.masked.load.v8f32.p1(ptr addrspace(1) align 32 %p, <8 x i1> splat (i1 true), <8 x float> %v)
  store <8 x float> %v, ptr %own, align 32
  ret void
}

; RUN: weftc %s --passes=store-lone-lanes | FileCheck %s --check-prefix=LONE
; LONE: [[LANE:%.*]] = extractelement <8 x i16> %v, i64 4
; LONE: store i16 [[LANE]]
; LONE-NEXT: masked.store{{.*}} <i1 true, i1 true, i1 true, i1 true, i1 false, i1 false, i1 false, i1 false>
define void @fiveLanes(ptr %p, <8 x i16> %v) {
  call void @llvm.masked.store(<8 x i16> %v, ptr align 2 %p, <8 x i1> <i1 1, i1 1, i1 1, i1 1, i1 1, i1 0, i1 0, i1 0>)
  ret void
}

; RUN: weftc %s --target=x86-64-v3 --passes=widen-masks | FileCheck %s --check-prefix=MASK
; MASK: [[WIDE:%.*]] = sext <8 x i1> %less to <8 x i32>
; MASK: later:
; MASK: icmp slt <8 x i32> [[WIDE]], zeroinitializer
define <8 x float> @masks(<8 x float> %a, <8 x float> %b) {
  %less = fcmp olt <8 x float> %a, %b
  br label %later
later:
  %least = select <8 x i1> %less, <8 x float> %a, <8 x float> %b
  ret <8 x float> %least
}

; RUN: weftc %s --target=x86-64-v3 --passes=import-functions | FileCheck %s --check-prefix=IMPORT
; IMPORT-LABEL: @sine
; IMPORT: [[SINE:%.*]] = load ptr, ptr {{.*}}@weft.imports
; IMPORT-COUNT-2: call <8 x float> [[SINE]](
define <16 x float> @sine(<16 x float> %x) {
  %y = call <16 x float> @__weft_math_sin_f32.16(<16 x float> %x)
  ret <16 x float> %y
}

; RUN: weftc %s --target=nvptx --passes=shorten-divisions | FileCheck %s --check-prefix=SHORT
; SHORT: call float @llvm.nvvm.div.full(float %a, float %b)
; SHORT: fdiv float %b
define float @quotients(float %a, float %b) {
  %loose = fdiv float %a, %b, !fpmath !{float 2.5}
  %exact = fdiv float %b, %loose
  ret float %exact
}

; RUN: weftc %s --target=nvptx --passes=make-reducible | FileCheck %s --check-prefix=REDUCIBLE
; REDUCIBLE: irr.guard:
define void @twoWaysIn(i1 %c, i1 %d) {
  br i1 %c, label %one, label %two
one:
  br i1 %d, label %two, label %end
two:
  br label %one
end:
  ret void
}

; RUN: weftc %s --target=nvptx --passes=hoist-loads | FileCheck %s --check-prefix=HOIST
; HOIST: head:
; HOIST: %next = load ptr addrspace(1), ptr addrspace(1) %at
; HOIST-NEXT: br i1 %c
define void @reads(ptr addrspace(1) %first, i1 %c, i1 %d) {
start:
  br label %head
head:
  %at = phi ptr addrspace(1) [%first, %start], [%next, %latch]
  br i1 %c, label %side, label %latch
side:
  br label %latch
latch:
  %next = load ptr addrspace(1), ptr addrspace(1) %at
  br i1 %d, label %head, label %end
end:
  ret void
}

declare i1 @__weft_has_fma()
declare float @__weft_math_rsqrt_float(float)
declare <16 x float> @__weft_math_sin_f32.16(<16 x float>)
