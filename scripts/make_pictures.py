"""Make the README's screenshot and animation: python -m scripts.make_pictures"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from tests.browser import driving

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
STEPS, FRAME_MILLISECONDS, DRAWING_MILLISECONDS = 10, 450, 1500


def photograph(page: Page) -> Image.Image:
    page.wait_for_timeout(DRAWING_MILLISECONDS)
    driving.settle(page)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with driving.running_app() as server, driving.chromium() as browser:
        page = browser.new_page(viewport=driving.LAPTOP)
        page.goto(server.url + "overview")
        page.locator(".js-plotly-plot").nth(3).wait_for()
        photograph(page).save(FOLDER / "overview.png", optimize=True)

        page.goto(server.url + "start?alpha=0.15")
        driving.canvas(page).wait_for()
        frames = [photograph(page)]
        for _ in range(STEPS):
            driving.slider(page, "alpha").press("ArrowLeft")
            frames.append(photograph(page))
    # One palette for all frames, or still parts would flicker.
    palette = frames[STEPS - 1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (
        frame.quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames + frames[-2:0:-1]
    )
    first.save(FOLDER / "alpha.gif", append_images=rest, duration=FRAME_MILLISECONDS, loop=0)


if __name__ == "__main__":
    main()
