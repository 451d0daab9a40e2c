// DEFINE: %{run} = weftc %s --target=x86-64-v3 --variant=checked
// RUN: %{run} --passes=insert-checks | FileCheck %s --check-prefix=INSERT
// INSERT-LABEL: define {{.*}} @k(
// INSERT-COUNT-3: call void @__weft_import_check_bounds(
// RUN: %{run} --passes=insert-checks,simplify,drop-passed-checks | FileCheck %s --check-prefix=DROP
// DROP-LABEL: define {{.*}} @k.item(
// DROP: call void @__weft_import_check_bounds(
// DROP-NOT: call void @__weft_import_check_bounds(
// RUN: %{run} --passes=insert-checks,identify-work-items | FileCheck %s --check-prefix=WHO
// WHO: call void @__weft_import_check_bounds({{.*}}, i64 %global_id0, i64 %global_id1, i64 %global_id2,
// RUN: %{run} --passes=insert-checks,lower-checks | FileCheck %s --check-prefix=LOWER
// LOWER-LABEL: define {{.*}} @k(
// LOWER: br i1
// LOWER: call void @__weft_import_check_bounds(

kernel void k(global int* x) {
  local int tile[4];
  tile[1] = 5;
  x[get_global_id(0)] = tile[get_global_id(0) & 3];
}
