; The passes for AArch64.

; RUN: weftc %s --target=aarch64:sve128 --passes=split-masked-accesses | FileCheck %s --check-prefix=SPLIT
; SPLIT-LABEL: @masked(
; SPLIT-COUNT-2: call <4 x i32> @llvm.masked.load.v4i32
; SPLIT: shufflevector <8 x i8> %{{.*}}, <8 x i8> zeroinitializer, <16 x i32>
; SPLIT: call void @llvm.masked.store.v16i8
define void @masked(ptr %p, <8 x i1> %mask) {
  %words = call <8 x i32> @llvm.masked.load(ptr %p, <8 x i1> %mask, <8 x i32> zeroinitializer)
  %bytes = trunc <8 x i32> %words to <8 x i8>
  call void @llvm.masked.store(<8 x i8> %bytes, ptr %p, <8 x i1> %mask)
  ret void
}

; RUN: weftc %s --target=aarch64:sve256 --passes=lower-sve-shuffles | FileCheck %s --check-prefix=SHUFFLE
; SHUFFLE-LABEL: @interleave(
; SHUFFLE: @llvm.aarch64.sve.zip1.nxv2i64
; SHUFFLE: @llvm.aarch64.sve.zip2.nxv2i64
; SHUFFLE-NOT: tbl
define <8 x double> @interleave(<4 x double> %a, <4 x double> %b) {
  %both = shufflevector <4 x double> %a, <4 x double> %b,
      <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  ret <8 x double> %both
}

; SHUFFLE-LABEL: @every_third(
; SHUFFLE: <4 x i64> <i64 0, i64 3, i64 4, i64 4>
; SHUFFLE: @llvm.aarch64.sve.tbl.nxv2i64
; SHUFFLE: <4 x i64> <i64 4, i64 4, i64 2, i64 4>
; SHUFFLE: <4 x i64> <i64 4, i64 4, i64 4, i64 1>
define <4 x i64> @every_third(<12 x i64> %a) {
  %some = shufflevector <12 x i64> %a, <12 x i64> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  ret <4 x i64> %some
}

; RUN: weftc %s --target=aarch64:sve256 --passes=avoid-arm-faults | FileCheck %s --check-prefix=FAULTS
; FAULTS-LABEL: @casts(
; FAULTS: [[FLAGS:%.*]] = call <8 x i8> asm "", "=w,0"
; FAULTS: uitofp <8 x i8> [[FLAGS]]
; FAULTS: [[BITS:%.*]] = call i16 asm "", "=r,0"
; FAULTS: bitcast i16 [[BITS]] to half
define <8 x half> @casts(<8 x i1> %flags, <2 x i8> %bytes) {
  %numbers = uitofp <8 x i1> %flags to <8 x half>
  %number = bitcast <2 x i8> %bytes to half
  %all = insertelement <8 x half> %numbers, half %number, i64 0
  ret <8 x half> %all
}
