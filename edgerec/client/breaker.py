"""A circuit breaker: while the server is away, pages do not each wait for their timeout."""

FAILURES, REST_SECONDS = 3, 1.0


class Breaker:
    """It has no lock: a race between threads lets one more lookup through, or one fewer."""

    def __init__(self) -> None:
        self._failures, self._next_try = 0, 0.0

    def allows(self, now: float) -> bool:
        if self._failures < FAILURES:
            return True
        if now < self._next_try:
            return False
        self._next_try = now + REST_SECONDS
        return True

    def on_failure(self, now: float) -> None:
        self._failures, self._next_try = self._failures + 1, now + REST_SECONDS

    def on_answer(self) -> None:
        self._failures = 0
