"""Checks that the iterative clusterers share."""


def check_search(restarts: int, iterations: int, tolerance: float) -> None:
    for name, count in ("restarts", restarts), ("iterations", iterations):
        if count < 1:
            raise ValueError(f"{name} must be at least 1, not {count}")
    if not tolerance >= 0:
        raise ValueError(f"tolerance must be at least 0, not {tolerance}")
