"""Running a plan: its schedule, its budget and its attempts."""

from .design import Choices as Choices
from .launch import grade_again as grade_again
from .launch import resume_run as resume_run
from .launch import start_run as start_run
from .variation import Varied as Varied
from .variation import compare_across_sizes as compare_across_sizes
from .watcher import Watcher as Watcher
