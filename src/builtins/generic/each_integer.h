// Includes BODY for each integer type at each width.
#define S char
#include "each_width.h"
#undef S
#define S uchar
#include "each_width.h"
#undef S
#define S short
#include "each_width.h"
#undef S
#define S ushort
#include "each_width.h"
#undef S
#define S int
#include "each_width.h"
#undef S
#define S uint
#include "each_width.h"
#undef S
#define S long
#include "each_width.h"
#undef S
#define S ulong
#include "each_width.h"
#undef S
