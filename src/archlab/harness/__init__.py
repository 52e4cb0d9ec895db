"""Running a plan: its schedule, its budget and its attempts."""

from .execution import Watcher as Watcher
from .launch import Choices as Choices
from .launch import grade_again as grade_again
from .launch import resume_run as resume_run
from .launch import start_run as start_run
