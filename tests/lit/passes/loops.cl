// Vectors along the loops of a work-item that runs alone.
// DEFINE: %{run} = weftc %s --target=x86-64-v4 --variant=local=1x1x1,distinct

// RUN: %{run} --remarks -o %t.weft 2>&1 | FileCheck %s --check-prefix=SAID
// SAID: local memory: an array of records is kept as 3 arrays of fields
// SAID: loop: 16 iterations in a vector, and what they carry in order
// RUN: %{run} --passes=choose-order,simplify,separate-local-fields | FileCheck %s --check-prefix=FIELDS
// FIELDS: getelementptr inbounds i8, ptr addrspace(3) %k.atoms, i64 256

// DEFINE: %{first} = answer-fma,choose-order,simplify,separate-local-fields,normalise
// RUN: %{run} --passes=%{first},simplify-scalar-loops | FileCheck %s --check-prefix=WIDENED
// WIDENED: phi i64
// RUN: %{run} --passes=%{first},simplify-scalar-loops,choose-loop-widths | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: !"weft.loop.width", i32 16
// RUN: %{run} --passes=%{first},simplify-scalar-loops,choose-loop-widths,vectorise-loops | FileCheck %s --check-prefix=STRIPS
// STRIPS: strip

// The sum stays scalar, and takes only the iterations that add to it.
// RUN: %{run} -emit-llvm | FileCheck %s --check-prefix=CODE --implicit-check-not=gather
// CODE-DAG: fdiv <16 x float>
// CODE-DAG: call {{.*}} @llvm.cttz.i64
// CODE-DAG: fadd float

// RUN: weftc %s --target=x86-64-v4 --variant=local=1x1x1,distinct,no-loops -emit-llvm | FileCheck %s --check-prefix=PLAIN
// RUN: %{run} -DCARRIED -emit-llvm | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: fdiv <
// RUN: %{run} --list-schedules | FileCheck %s --check-prefix=LIST
// LIST: {{^}}  no-loops

typedef struct { float x, y, charge; } Atom;

kernel void k(global const float4* in, global float* out) {
  local Atom atoms[64];
  for (int j = 0; j < 64; ++j) {
    atoms[j].x = in[j].x;
    atoms[j].y = in[j].y;
    atoms[j].charge = in[j].w;
  }
  float sum = 0, x = get_global_id(0);
  for (int j = 0; j < 64; ++j) {
    float dx = atoms[j].x - x, dy = atoms[j].y, square = dx * dx + dy * dy;
#ifdef CARRIED
    square += sum;
#endif
    if (square < 9) sum += atoms[j].charge * exp(-square) / square;
  }
  out[get_global_id(0)] = sum;
}
