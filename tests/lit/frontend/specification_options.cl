// Every option that the specification gives to clBuildProgram is accepted in silence.
// RUN: weftc %s -o %t -D NAME -I . -w -Werror -g -cl-std=CL3.0 -cl-kernel-arg-info -cl-opt-disable \
// RUN:   -cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt \
// RUN:   -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-mad-enable \
// RUN:   -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math \
// RUN:   2>&1 | count 0

kernel void k(global float* p) { p[0] /= p[1]; }
