"""The one exception that users are meant to see."""


class RcpError(ValueError):
    """A request that cannot be met. The message says why, and what to do about it.

    Example:
        >>> from rcp_core import Settings
        >>> Settings(tau=0)
        Traceback (most recent call last):
        rcp_core.base.errors.RcpError: tau must be a number from 0.001 to 100, not 0.
    """
