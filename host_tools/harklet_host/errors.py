"""The one exception that the command line reports without a traceback."""


class HarkletError(Exception):
    """A fault that the user can mend. Its message names the cause, and the cure."""
