import time


def until(condition, seconds=180):
    """Wait for another process. The limit only turns a hang into a failure."""
    start = asked = time.monotonic()
    while not (outcome := condition()):
        answered = time.monotonic()
        assert answered - start < seconds, "gave up waiting"
        time.sleep(min(0.02 + answered - asked, 1))  # a costly question must leave it a core
        asked = time.monotonic()
    return outcome
