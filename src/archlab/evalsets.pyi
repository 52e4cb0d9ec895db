from evalsets import *  # noqa: F403
