// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: weftc %s --remarks | FileCheck %s
// RUN: ls %t | count 0
// RUN: weftc %s --remarks -o k.weft | FileCheck %s
// RUN: test -s k.weft

kernel void scale(global float* p) {
  // CHECK: remarks.cl:[[#@LINE+1]]: scale: store:
  p[get_global_id(0)] *= 2;
}
