"""Who hears how a run is going."""

import sys


class Watcher:
    """Prints what the user should know before a run. The command line adds a progress bar."""

    def say(self, line: str) -> None:
        print(line, file=sys.stderr)

    def progress(self, done: int, total: int) -> None:
        pass
