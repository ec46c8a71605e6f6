from contextlib import contextmanager

import pytest


@contextmanager
def full_disk(room=0):
    """No file of this process can grow past `room` bytes. Unlike permissions, that also binds root."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
