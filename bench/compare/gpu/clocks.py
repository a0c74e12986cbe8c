"""The median time of a call that enqueues work on a GPU, by the same rule as clocks.c."""

import gc
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Protocol, TypeAlias

from formulas import Array

Call: TypeAlias = Callable[[], Array]

_MIN_SAMPLES = 3
_MAX_BATCH = 200
_BATCH_SECONDS = 5e-3
_WARM_UP_SHARE = 0.2


class Clock(Protocol):
    def finish(self, call: Call) -> None:
        """Makes the call, and waits for its work."""

    def batch_ms(self, call: Call, count: int) -> float:
        """The time of that many calls, on a device that is already busy when they start."""


@dataclass(frozen=True)
class EventClock:
    """For a library whose events are recorded on the stream that it works on."""

    new_event: Callable[[], Any]
    elapsed_ms: Callable[[Any, Any], float]

    def finish(self, call: Call) -> None:
        self.batch_ms(call, 0)

    def batch_ms(self, call: Call, count: int) -> float:
        start, end = self.new_event(), self.new_event()
        call()  # This keeps the GPU busy while the first timed call is on its way.
        start.record()
        for _ in range(count):
            call()
        end.record()
        end.synchronize()
        return self.elapsed_ms(start, end)


@dataclass(frozen=True)
class QueueClock:
    """For a library that keeps its stream to itself. The host's clock also sees the first call's
    way to the GPU and the last result's way back, which events do not. A queue of one call has the
    same delays, so its time is taken off."""

    wait: Callable[[Array], object]

    def finish(self, call: Call) -> None:
        self.wait(call())

    def _queue_ms(self, call: Call, count: int) -> float:
        start = perf_counter()
        for _ in range(count - 1):
            call()
        self.finish(call)
        return (perf_counter() - start) * 1e3

    def batch_ms(self, call: Call, count: int) -> float:
        longer = self._queue_ms(call, count + 1)
        difference = longer - self._queue_ms(call, 1)
        # A pause of the process during the short queue can outweigh the whole batch.
        return difference if difference > 0 else longer


def median_ms(clock: Clock, call: Call, seconds: float) -> float:
    """Warms the call up, then repeats it for about `seconds`."""
    gc.disable()
    try:
        warm_ups, elapsed, start = 0, 0.0, perf_counter()
        while elapsed < _WARM_UP_SHARE * seconds:
            clock.finish(call)
            warm_ups += 1
            elapsed = perf_counter() - start
        batch = min(1 + int(min(_BATCH_SECONDS, seconds) * warm_ups / elapsed), _MAX_BATCH)

        samples: list[float] = []
        deadline = perf_counter() + seconds
        while len(samples) < _MIN_SAMPLES or perf_counter() < deadline:
            samples.append(clock.batch_ms(call, batch) / batch)
    finally:
        gc.enable()
    return statistics.median(samples)
