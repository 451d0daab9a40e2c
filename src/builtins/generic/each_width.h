// Includes BODY for the element type S at each width.
#define FORM scalar
#define N
#define WIDTH 1
#include BODY
#undef WIDTH
#undef N
#undef FORM

#define FORM vector
#define WIDTH N
#define N 2
#include BODY
#undef N
#define N 3
#include BODY
#undef N
#define N 4
#include BODY
#undef N
#define N 8
#include BODY
#undef N
#define N 16
#include BODY
#undef N
#undef WIDTH
#undef FORM
