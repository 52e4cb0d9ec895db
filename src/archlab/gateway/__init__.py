"""Every model call and tool call of every framework passes through here."""

from .attempt import CURRENT as CURRENT
from .attempt import AttemptEnded as AttemptEnded
from .attempt import AttemptState as AttemptState
from .attempt import Sink as Sink
from .budget import Budget as Budget
from .exchange import Model as Model
from .gateway import Gateway as Gateway
from .lab import ArmLab as ArmLab
from .models import Models as Models
from .tools import ToolLayer as ToolLayer
