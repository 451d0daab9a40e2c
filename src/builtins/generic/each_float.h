// Includes BODY for each floating-point type at each width.
#define S half
#include "each_width.h"
#undef S
#define S float
#include "each_width.h"
#undef S
#define S double
#include "each_width.h"
#undef S
