"""A run on disk: a folder of plain files that are only ever added to."""

from .folder import RunFolder as RunFolder
from .manifest import Labels as Labels
from .manifest import Manifest as Manifest
from .manifest import Source as Source
from .manifest import Start as Start
from .writer import RunWriter as RunWriter
