"""Registers a test module's plugins, as if a package offered them."""

from contextlib import contextmanager

from dragoman.config.compose import register_configs
from dragoman.registry import registry


@contextmanager
def installed(hooks):
    """`hooks` is any object with methods marked @hookimpl."""
    try:
        registry().add(hooks, "acme 1.0")
        register_configs.cache_clear()
        yield
    finally:
        registry.cache_clear()
        register_configs.cache_clear()
