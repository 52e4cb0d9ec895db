"""Showing a run's figures. Nothing here computes a metric."""

from .run import Run as Run
