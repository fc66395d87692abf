"""Failures that a person is meant to read. Each message names the cause and, where there is one, the fix."""


class CitewalkError(Exception):
    """The job could not be done."""


class UsageError(CitewalkError):
    """An option, a setting or the question is wrong."""


class StepError(CitewalkError):
    """One step failed. The message becomes its observation, and research goes on."""


class UnreachableError(StepError):
    """No connection could be made, so rewording the step will not help."""
