"""The ideal model: it makes no mistakes, so a run with it gives each architecture's floor."""

from .model import IdealModel as IdealModel
