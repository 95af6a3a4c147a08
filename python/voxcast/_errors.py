"""What a call raises, and what it warns with."""


class Error(RuntimeError):
    """A job has failed. Wrong usage is a ValueError or a TypeError instead."""

    __module__ = "voxcast"


class Warning(UserWarning):
    """The engine has done the job, but has something to say of it."""

    __module__ = "voxcast"
