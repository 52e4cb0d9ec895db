"""The charts of the report and the notebooks. Each one shows itself in Jupyter."""

from .drawing import Chart as Chart
from .of_run import buckets as buckets
from .of_run import by_shape as by_shape
from .of_run import cost_against_quality as cost_against_quality
from .of_run import differences as differences
from .of_run import latencies as latencies
from .of_run import timeline as timeline
from .of_sweep import sweep as sweep
