"""Checks the ranges of plugins' options. Each is given by its name, and null always passes."""


def check_at_least(minimum: float, /, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value >= minimum:  # which NaN is not either
            raise ValueError(f"{name} must be at least {minimum}, not {value}")


def check_between(low: float, high: float, /, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not low <= value <= high:
            raise ValueError(f"{name} must be from {low} to {high}, not {value}")
