"""The baseline of `hosted`: the same request on the same socket, with delegation off."""

from functools import partial

from . import hosted

build = partial(hosted.build, delegating=False)
