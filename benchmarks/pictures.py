"""The README's animation: python benchmarks/pictures.py docs/pictures"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

import svlta

FRAMES, SIZE = 110, (320, 240)
GUTTER = np.full((FRAMES, SIZE[1], 6, 3), 255, np.uint8)

if __name__ == "__main__":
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
    first.save(Path(sys.argv[1]) / "sample.webp", save_all=True, append_images=rest, duration=170, quality=50, method=5)
