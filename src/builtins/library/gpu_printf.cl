// On GPUs printf leaves a record for the host to print. abi/printf.h describes it.
#include "primitives.h"

// As in abi::PrintfArgument.
typedef struct {
  uchar kind, bits, count;
} Argument;
enum { POINTER_KIND = 2 };
#define IS_ASSERTION (1U << 31)

HELPER uint padded(uint bytes) { return (bytes + 7) & ~7U; }

// Returns the string's size. With a null target it only measures.
HELPER uint copy_string(global char* target, constant char* text) {
  for (uint size = 0;;) {
    char character = text[size];
    if (target) target[size] = character;
    ++size;
    if (character == 0) return size;
  }
}

// Moves past the next conversion or `*`, each of which takes an argument, and returns it.
HELPER char next_use(constant char* private* format, private bool* is_within) {
  for (; **format != 0; ++*format) {
    char character = **format, letter = character | 32;
    if (character == '%') {
      *is_within = !*is_within;
    } else if (*is_within &&
               (character == '*' || (letter >= 'a' && letter <= 'z' && letter != 'h' && letter != 'l' &&
                                     letter != 'v' && letter != 'z' && letter != 't' && letter != 'j'))) {
      *is_within = character == '*';
      ++*format;
      return character;
    }
  }
  return 0;
}

// Returns the record's size. With a null record it only measures.
HELPER uint write_record(global char* record, constant char* format, constant Argument* arguments, uint count,
                         private ulong* words) {
  uint first_word = 8 + padded(count * sizeof(Argument)), size = first_word;
  for (uint i = 0; i < count; ++i) size += 8 * arguments[i].count;
  size += copy_string(record ? record + size : 0, format);
  bool is_within = false;
  for (uint i = 0, word = 0; i < count; word += arguments[i++].count) {
    Argument argument = arguments[i];
    bool is_string =
        next_use(&format, &is_within) == 's' && argument.kind == POINTER_KIND && words[word] != 0;
    if (is_string) argument.bits = 0;
    if (record) {
      ((global Argument*)(record + 8))[i] = argument;
      for (uint j = word; j < word + argument.count; ++j)
        ((global ulong*)(record + first_word))[j] = is_string ? size : words[j];
    }
    if (is_string) size += copy_string(record ? record + size : 0, (constant char*)words[word]);
  }
  return padded(size);
}

__attribute__((cold)) static int gpu_print(global uint* buffer, constant char* format,
                                           constant Argument* arguments, uint flagged_count, private ulong* words) {
  uint count = flagged_count & ~IS_ASSERTION;
  uint size = write_record(0, format, arguments, count, words), room = buffer[1];
  // The test before keeps the count from wrapping round.
  if (*(volatile global uint*)buffer > room) return -1;
  uint start = atomic_add(buffer, size);
  if (start > room || size > room - start) return -1;
  global uint* record = buffer + 2 + start / 4;
  record[0] = size;
  record[1] = flagged_count;
  write_record((global char*)record, format, arguments, count, words);
  return 0;
}

int gpu___weft_import_printf(constant char* format, constant Argument* arguments, uint count,
                             private ulong* words) {
  return gpu_print((global uint*)__weft_host(), format, arguments, count, words);
}
