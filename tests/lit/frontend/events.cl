// Clang refuses these without a word, and would then crash.
// RUN: not weftc %s -o %t -D'EVENTS=event_t e[2] = {(0), (0)}' 2>&1 | FileCheck %s
// RUN: not weftc %s -o %t -D'EVENTS=wait_group_events(2, (event_t[2]){0, 0})' 2>&1 | FileCheck %s
// CHECK: events.cl:{{.*}}error: {{.*}}(event_t)0

kernel void k(void) { EVENTS; }
