"""Resource limits that a process cannot raise again."""

import resource


def lower_limit(which: int, most: int) -> None:
    _, ceiling = resource.getrlimit(which)
    most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
    resource.setrlimit(which, (most, most))
