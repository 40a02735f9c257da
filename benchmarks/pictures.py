"""The README's animation and its diagnosis: python benchmarks/pictures.py docs/pictures"""

import io
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import svlta

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from fakes.patients import Faulty

FRAMES, SIZE = 110, (320, 240)
GUTTER = np.full((FRAMES, SIZE[1], 6, 3), 255, np.uint8)
# The findings and the failed check, side by side.
TWO_COLUMNS = """
body { display: grid; grid-template-columns: 1fr 1fr; gap: 0 1rem; max-width: none; }
body > :not(section) { grid-column: span 2; }
section:nth-of-type(n + 3), section:first-of-type > :nth-child(n + 3) { display: none; }
"""


def animation(path: Path) -> None:
    together = {
        "Female2": ["open fridge", "grab milk", "close fridge", "drink milk", "put milk on table"],
        "Male1": ["switch on faucet", "wait 8", "switch off faucet", "wait 4", "switch on faucet"],
    }
    videos = [
        svlta.script(together, camera="fixed", seed=3),
        svlta.script({"Male10": ["grab wineglass", "sit on sofa", "drink wineglass", "stand up"]}, seed=8),
    ]
    left, right = (svlta.frames(video, np.linspace(0, video["duration"], FRAMES), SIZE) for video in videos)
    first, *rest = map(Image.fromarray, np.concatenate([left, GUTTER, right], axis=2))
    first.save(path, save_all=True, append_images=rest, duration=170, quality=50, method=5)


def diagnosis(path: Path, folder: Path) -> None:
    model = Faulty(folder / "rows.parquet", "verb")
    found = svlta.diagnose(model, out=folder, name="a model with a planted fault", frames=1, size=(32, 24), seed=1)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1280, "height": 900})
        page.goto(found.page.resolve().as_uri())
        page.add_style_tag(content=TWO_COLUMNS)
        page.wait_for_timeout(3000)
        Image.open(io.BytesIO(page.locator("body").screenshot())).convert("RGB").save(path, quality=85)


if __name__ == "__main__":
    animation(Path(sys.argv[1], "sample.webp"))
    with tempfile.TemporaryDirectory() as scratch:
        diagnosis(Path(sys.argv[1], "diagnosis.webp"), Path(scratch))
