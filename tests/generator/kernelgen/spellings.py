"""The ways in which people write atomic updates and locks, as templates for the printer."""

from string import Template


def templates(texts: dict[str, str]) -> dict[str, Template]:
    return {name: Template(text.strip()) for name, text in texts.items()}


# `cell` points to the number, and $new is computed from `seen`.
UPDATES = templates(
    {
        "retry": """
$type old = *cell, seen;
do {
  seen = old;
  old = ${prefix}_cmpxchg(cell, seen, $new);
} while (old != seen);
""",
        "reload": """
$type seen;
do seen = *cell;
while (${prefix}_cmpxchg(cell, seen, $new) != seen);
""",
        "c11 fetch": "atomic_fetch_${name}_explicit(cell, operand, memory_order_relaxed, $scope);",
        "c11 weak": """
$type seen = atomic_load_explicit(cell, memory_order_relaxed, $scope);
while (!atomic_compare_exchange_weak_explicit(cell, &seen, $new, memory_order_relaxed, memory_order_relaxed,
                                              $scope)) {}
""",
        "c11 strong": """
for ($type seen = 0;;)
  if (atomic_compare_exchange_strong_explicit(cell, &seen, $new, memory_order_acq_rel, memory_order_acquire,
                                              $scope)) break;
""",
    }
)

# `lock` points to two words. $critical has fences around it unless the atomics are those of C11.
LOCKS = templates(
    {
        "xchg": """
while (atomic_xchg(lock, 1u)) {}
$critical
atomic_xchg(lock, 0u);
""",
        "cmpxchg": """
while (atomic_cmpxchg(lock, 0u, 1u) != 0u) {}
$critical
*lock = 0u;
""",
        "test first": """
do {
  while (*lock) {}
} while (atomic_xchg(lock, 1u));
$critical
atomic_xchg(lock, 0u);
""",
        "owner": """
for (uint me = (uint)get_global_id(0) * 2u + 1u;;)
  if (!atomic_cmpxchg(lock, 0u, me)) break;
$critical
atomic_and(lock, 0u);
""",
        "within the loop": """
for (bool done = false; !done;) {
  if (atomic_xchg(lock, 1u) == 0u) {
$critical
    atomic_xchg(lock, 0u);
    done = true;
  }
}
""",
        "max": """
while (atomic_max(lock, 1u)) {}
$critical
atomic_min(lock, 0u);
""",
        "bit": """
while (atomic_or(lock, 8u) & 8u) {}
$critical
atomic_and(lock, ~8u);
""",
        "bit and count": """
uint open;
do open = *lock & ~1u;
while (atomic_cmpxchg(lock, open, open | 1u) != open);
$critical
atomic_xchg(lock, open + 2u);
""",
        "ticket": """
uint turn = atomic_inc(lock);
while (atomic_add(lock + 1, 0u) != turn) {}
$critical
atomic_inc(lock + 1);
""",
        "volatile ticket": """
uint turn = atomic_add(lock, 1u);
while (lock[1] != turn) {}
$critical
lock[1] = turn + 1u;
""",
        "semaphore": """
while (atomic_inc(lock) != 0u) atomic_dec(lock);
$critical
atomic_dec(lock);
""",
        "bounded semaphore": """
uint inside;
do inside = *lock;
while (inside >= 1u || atomic_cmpxchg(lock, inside, inside + 1u) != inside);
$critical
atomic_sub(lock, 1u);
""",
        "c11 exchange": """
while (atomic_exchange_explicit(lock, 1u, memory_order_acquire, $scope)) {}
$critical
atomic_store_explicit(lock, 0u, memory_order_release, $scope);
""",
        "c11 weak": """
for (uint open = 0u; !atomic_compare_exchange_weak_explicit(lock, &open, 1u, memory_order_acquire,
                                                            memory_order_relaxed, $scope);) open = 0u;
$critical
atomic_store_explicit(lock, 0u, memory_order_release, $scope);
""",
        "c11 flag": """
volatile $space atomic_flag* flag = (volatile $space atomic_flag*)lock;
while (atomic_flag_test_and_set_explicit(flag, memory_order_acquire, $scope)) {}
$critical
atomic_flag_clear_explicit(flag, memory_order_release, $scope);
""",
        "c11 ticket": """
uint turn = atomic_fetch_add_explicit(lock, 1u, memory_order_relaxed, $scope);
while (atomic_load_explicit(lock + 1, memory_order_acquire, $scope) != turn) {}
$critical
atomic_store_explicit(lock + 1, turn + 1u, memory_order_release, $scope);
""",
        "c11 semaphore": """
while (atomic_fetch_sub_explicit(lock, 1u, memory_order_acq_rel, $scope) != 0u)
  atomic_fetch_add_explicit(lock, 1u, memory_order_relaxed, $scope);
$critical
atomic_fetch_add_explicit(lock, 1u, memory_order_release, $scope);
""",
    }
)


def is_c11(form: str) -> bool:
    return form.startswith("c11")


def lock_step(form: str) -> tuple[int, int]:
    """What taking and releasing the lock adds to its two words."""
    return (1, 1) if form.endswith("ticket") else (2, 0) if form == "bit and count" else (0, 0)
