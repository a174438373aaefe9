"""A mixture of experts: a learned gate weights the parts' LMs at every word."""

from dragoman_plugins.policies.gating.gated import Part

__all__ = ["Part"]
