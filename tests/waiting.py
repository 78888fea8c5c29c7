import time


def until(condition, seconds=180):
    """Wait for another process. The limit only turns a hang into a failure."""
    start = time.monotonic()
    while not (outcome := condition()):
        assert (waited := time.monotonic() - start) < seconds, "gave up waiting"
        time.sleep(min(0.02 + waited / 4, 1))  # asking takes a core from the one that works
    return outcome
