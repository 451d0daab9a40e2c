// What a SYCL kernel's failed assertion calls.

// As in abi/printf.h.
typedef struct {
  uchar kind, bits, count;
} Argument;
#define NUMBER {0, 64, 1}
#define STRING {2, 64, 1}
#define IS_ASSERTION (1U << 31)

int __weft_import_printf(constant char* format, constant Argument* arguments, uint count, private ulong* words);

static constant Argument arguments[] = {STRING, NUMBER, STRING, NUMBER, NUMBER, NUMBER,
                                        NUMBER, NUMBER, NUMBER, STRING};

__attribute__((cold)) void __devicelib_assert_fail(const char* condition, const char* file, int line,
                                                   const char* function, ulong x, ulong y, ulong z,
                                                   ulong local_x, ulong local_y, ulong local_z) {
  ulong words[] = {(ulong)file, line, function ? (ulong)function : (ulong)"<unknown function>",
                   x, y, z, local_x, local_y, local_z, (ulong)condition};
  __weft_import_printf("%s:%ld: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu] Assertion `%s` failed.\n",
                       arguments, sizeof words / sizeof *words | IS_ASSERTION, words);
}
