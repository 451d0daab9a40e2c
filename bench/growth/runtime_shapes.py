"""The runtime's shapes, which runtime_shapes.cpp runs."""

from functools import partial
from pathlib import Path

from shape import Measurement, Place, Shape

# Always this checkout's, since it can use any build through the loader.
PROGRAM = Path(__file__).resolve().parents[2] / "build/bench/growth/runtime_shapes"

BASES = {
    "wait_list": 10_000,
    "wait_for_events": 10_000,
    "waiters_on_one_event": 10_000,
    "waiting_threads": 50,
    "user_events": 10_000,
    "unordered_barriers": 10_000,
    "unordered_markers": 10_000,
    "unordered_chain": 10_000,
    "waits_among_pending": 10_000,
    "flushes": 10_000,
    "failing_chain": 10_000,
    "callbacks_on_one_event": 20_000,
    "callback_chain": 20_000,
    "destructor_callbacks": 50_000,
    "destructor_chain": 20_000,
    "queues": 20_000,
    "busy_queues": 10_000,
    "maps": 20_000,
    "sub_buffers": 20_000,
    "image_views": 10_000,
    "svm_blocks": 20_000,
    "usm_frees": 5_000,
    "usm_frees_of_shared_blocks": 5_000,
    "usm_blocking_frees": 5_000,
    "kernels": 20_000,
    "sync_points": 5_000,
    "programs": 100,
}


def measure(name: str, size: int, place: Place) -> Measurement:
    """The program measures itself, since the system's figure for its memory is never below Python's own."""
    _, output = place.run([PROGRAM, name, str(size)])
    seconds, peak_bytes, descriptors = output.splitlines()[-1].split()
    return Measurement(float(seconds), int(peak_bytes), int(descriptors))


SHAPES = [Shape(name, base, partial(measure, name)) for name, base in BASES.items()]
