"""Pure functions from records to numbers. None means unknown, and is never 0."""

from .coordination import DEFAULT_LINE as DEFAULT_LINE
from .coordination import Buckets as Buckets
from .coordination import buckets_of as buckets_of
from .gate import Check as Check
from .gate import Ratio as Ratio
from .gate import coordination_check as coordination_check
from .numbers import percentile as percentile
from .numbers import total as total
from .scoring import PROMPT_CUT as PROMPT_CUT
from .scoring import AttemptScore as AttemptScore
from .scoring import Scorer as Scorer
from .scoring import TurnScore as TurnScore
from .selection import Selection as Selection
from .spend import Spend as Spend
from .summary import ArmSummary as ArmSummary
from .summary import cheapest as cheapest
from .summary import summarize as summarize
from .tally import NO_PARSER as NO_PARSER
from .tally import Tally as Tally
from .tally import tally as tally
