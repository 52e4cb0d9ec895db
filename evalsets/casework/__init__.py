"""The casework eval set: its generator, its one tool and its grader."""

from .evidence import read_documents as read_documents
from .generator import write_casework as write_casework
from .grader import grade as grade
