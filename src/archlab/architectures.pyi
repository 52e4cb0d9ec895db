from architectures import *  # noqa: F403
