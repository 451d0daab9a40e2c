// Includes BODY for each type at each width.
#include "each_float.h"
#include "each_integer.h"
