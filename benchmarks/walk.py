"""200 seeded steps on Cora with the CPU throttled four times. It stops at anything that is lost."""

from tests.browser import driving
from tests.browser.walk import Walk

STEPS, SEED = 200, 0


def main() -> None:
    with driving.running_app() as server, driving.chromium() as browser:
        page = browser.new_page(viewport=driving.LAPTOP, base_url=server.url)
        page.set_default_timeout(driving.PATIENCE_MILLISECONDS)
        errors: list[Exception] = []
        page.on("pageerror", lambda error: errors.append(error))
        walk = Walk(page, "", SEED)
        walk.take(STEPS)
    print("  " + ", ".join(f"{count} {kind}" for kind, count in sorted(walk.taken.items())))
    print(f"  nothing lost; {len(errors)} page errors", *errors, sep="\n  ")
