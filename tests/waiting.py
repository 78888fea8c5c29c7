import time


def until(condition, seconds=90):
    """Wait for another process. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return outcome
