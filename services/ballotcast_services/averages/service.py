"""Runs every estimator that the library marks with `service="averages"`."""

from ballotcast_services.runtime.estimator_service import wire

__all__ = ["wire"]
