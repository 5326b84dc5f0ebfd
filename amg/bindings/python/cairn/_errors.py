"""What Cairn raises. With a communicator, every rank raises the same exception."""


class Error(Exception):
    """The base of Cairn's exceptions."""

    __module__ = "cairn"


class BadInput(Error, ValueError):
    """A matrix, vector or option that Cairn cannot take."""

    __module__ = "cairn"


class OutOfMemory(Error, MemoryError):
    """Host or device memory ran out."""

    __module__ = "cairn"


class DeviceFault(Error, RuntimeError):
    """The GPU cannot be used."""

    __module__ = "cairn"


class ConvergenceWarning(RuntimeWarning):
    """A solve stopped before it met its tolerance."""

    __module__ = "cairn"
