"""The eval set format, its loaders and the bundled sets."""

from .assistant import Assistant as Assistant
from .assistant import Domain as Domain
from .assistant import Tool as Tool
from .cases import Case as Case
from .cases import ExpectedCall as ExpectedCall
from .cases import Fact as Fact
from .cases import Turn as Turn
from .cases import draw as draw
from .casework import write_casework as write_casework
from .checks import check as check
from .documents import read_yaml as read_yaml
from .documents import validate as validate
from .evalset import EvalSet as EvalSet
from .evalset import find_evalset as find_evalset
from .evalset import load_evalset as load_evalset
from .expectations import fitting_domains as fitting_domains
from .expectations import grade_key as grade_key
from .expectations import needs_judge as needs_judge
from .findings import CheckReport as CheckReport
from .functions import ToolCode as ToolCode
from .functions import call_user_code as call_user_code
from .imports import import_object as import_object
from .matching import contains as contains
from .resolve import read_cases as read_cases
from .starter import write_starter as write_starter
