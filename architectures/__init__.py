"""One build per file. Each is imported only when it is asked for, since frameworks load slowly."""

from .catalog import BUILT_IN as BUILT_IN
from .catalog import COMPARED_BY_DEFAULT as COMPARED_BY_DEFAULT
from .catalog import UNSPLIT as UNSPLIT
from .catalog import arm_named as arm_named
from .catalog import canonical_name as canonical_name
from .catalog import check_options as check_options
from .catalog import find_build as find_build
from .seam import Build as Build
from .seam import Lab as Lab
