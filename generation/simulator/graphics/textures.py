"""Textures, painted with Pillow. Each painter draws on a unit square, with y downwards."""

from collections.abc import Callable, Sequence
from random import Random

from PIL import Image, ImageDraw, ImageFont

from svlta.generation.simulator.graphics.mesh import Texture, tone

_SIZE = 256
_SMOOTHING = 2

METRES = {
    "planks": 2.0,
    "parquet": 1.6,
    "tiles": 1.2,
    "checks": 1.6,
    "subway": 1.2,
    "carpet": 1.0,
    "stripes": 1.0,
    "dots": 1.0,
}
"""How much floor or wall one repeat of each pattern covers."""


class Canvas:
    def __init__(self) -> None:
        self.size = _SIZE * _SMOOTHING
        self.image = Image.new("RGB", (self.size, self.size), "white")
        self.draw = ImageDraw.Draw(self.image)
        self.rng = Random(0)

    def _pixels(self, numbers: Sequence[float]) -> list[float]:
        return [number * self.size for number in numbers]

    def fill(self, colour: str) -> None:
        self.rect(colour, 0, 0, 1, 1)

    def rect(self, colour: str, *box: float) -> None:
        self.draw.rectangle(self._pixels(box), colour)

    def oval(self, colour: str, x: float, y: float, wide: float, high: float | None = None) -> None:
        high = high or wide
        self.draw.ellipse(self._pixels((x - wide, y - high, x + wide, y + high)), colour)

    def polygon(self, colour: str, *corners: float) -> None:
        self.draw.polygon(self._pixels(corners), colour)

    def line(self, colour: str, width: float, *corners: float) -> None:
        self.draw.line(self._pixels(corners), colour, round(width * self.size), joint="curve")

    def fade(self, top: str, bottom: str) -> None:
        mask = Image.linear_gradient("L").resize(self.image.size)
        self.fill(top)
        self.image.paste(bottom, mask=mask)

    def brand(self, colour: str, word: str, y: float, height: float, width: float = 0.86) -> None:
        """A word stretched to fill a band, as on packaging."""
        letters = Image.new("L", (700, 160))
        ImageDraw.Draw(letters).text((10, 10), word, 255, ImageFont.load_default(110), stroke_width=4)
        letters = letters.crop(letters.getbbox()).resize((round(width * self.size), round(height * self.size)))
        self.image.paste(colour, (round((1 - width) / 2 * self.size), round(y * self.size)), letters)

    def varied(self, colour: str, by: float) -> str:
        return tone(colour, self.rng.uniform(-by, by))


PAINTERS: dict[str, Callable[..., None]] = {}


def painter(paint: Callable[..., None]) -> Callable[..., None]:
    PAINTERS[paint.__name__] = paint
    return paint


def painted(texture: Texture) -> Image.Image:
    canvas = Canvas()
    PAINTERS[texture[0]](canvas, *texture[1:])
    return canvas.image.reduce(_SMOOTHING)


def _laid(canvas: Canvas, colour: str, joint: str, across: int, down: int, stagger: float, vary: float) -> None:
    canvas.fill(joint)
    for row in range(down):
        shades = [canvas.varied(colour, vary) for _ in range(across)]
        for column in range(-1, across):
            x = (column + row * stagger % 1) / across
            canvas.rect(shades[column], x + 0.004, row / down + 0.004, x + 1 / across - 0.004, (row + 1) / down - 0.004)


@painter
def planks(canvas: Canvas, colour: str) -> None:
    _laid(canvas, colour, tone(colour, -0.2), 2, 10, 0.37, 0.08)


@painter
def parquet(canvas: Canvas, colour: str) -> None:
    for row in range(4):
        for column in range(4):
            for strip in range(3):
                near, far = strip / 3, (strip + 1) / 3
                left, top, right, bottom = (near, 0, far, 1) if (row + column) % 2 else (0, near, 1, far)
                box = (left + column) / 4, (top + row) / 4, (right + column) / 4, (bottom + row) / 4
                canvas.rect(canvas.varied(colour, 0.11), *box)


@painter
def tiles(canvas: Canvas, colour: str) -> None:
    _laid(canvas, colour, tone(colour, -0.17), 4, 4, 0, 0.04)


@painter
def subway(canvas: Canvas, colour: str) -> None:
    _laid(canvas, colour, tone(colour, -0.16), 4, 8, 0.5, 0.035)


@painter
def checks(canvas: Canvas, colour: str) -> None:
    for row in range(4):
        for column in range(4):
            canvas.rect(
                tone(colour, 0.62 if (row + column) % 2 else -0.08),
                column / 4,
                row / 4,
                (column + 1) / 4,
                (row + 1) / 4,
            )


@painter
def carpet(canvas: Canvas, colour: str) -> None:
    canvas.fill(colour)
    for _ in range(900):
        canvas.oval(canvas.varied(colour, 0.04), canvas.rng.random(), canvas.rng.random(), 0.018)


@painter
def stripes(canvas: Canvas, colour: str) -> None:
    canvas.fill(colour)
    for index in range(4):
        canvas.rect(tone(colour, 0.36), index / 4, 0, index / 4 + 0.11, 1)


@painter
def dots(canvas: Canvas, colour: str) -> None:
    canvas.fill(colour)
    for row in range(6):
        for column in range(3):
            x, y = (column + 0.25 + row % 2 / 2) / 3, (row + 0.5) / 6
            canvas.polygon(tone(colour, 0.5), x - 0.035, y, x, y - 0.05, x + 0.035, y, x, y + 0.05)


@painter
def rug(canvas: Canvas, colour: str, accent: str) -> None:
    for inset, shade in ((0, tone(colour, -0.1)), (0.05, "#efe6d2"), (0.075, accent), (0.1, tone(colour, 0.25))):
        canvas.rect(shade, inset, inset, 1 - inset, 1 - inset)
    for reach, shade in ((0.36, "#efe6d2"), (0.3, colour), (0.18, tone(accent, 0.2)), (0.08, "#efe6d2")):
        canvas.polygon(shade, 0.5 - reach, 0.5, 0.5, 0.5 - reach, 0.5 + reach, 0.5, 0.5, 0.5 + reach)


@painter
def garden(canvas: Canvas) -> None:
    canvas.fade("#8cc8f2", "#eef8fb")
    for x, y, wide in ((0.25, 0.22, 0.13), (0.35, 0.19, 0.09), (0.78, 0.36, 0.12)):
        canvas.oval("#ffffff", x, y, wide, wide / 3)
    canvas.oval("#a5cf8d", 0.3, 1.05, 0.7, 0.32)
    for x, y, size in ((0.08, 0.7, 0.15), (0.72, 0.72, 0.12), (0.9, 0.66, 0.16)):
        canvas.rect("#8a6a48", x - 0.015, y, x + 0.015, 1)
        canvas.oval(canvas.varied("#5fa860", 0.12), x, y, size)
    canvas.oval("#82be6e", 0.7, 1.1, 0.8, 0.2)


@painter
def landscape(canvas: Canvas, sky: str = "#f6c98a", land: str = "#4f7f78") -> None:
    canvas.fade(sky, tone(sky, 0.7))
    canvas.oval("#fff6d8", 0.72, 0.28, 0.09)
    canvas.polygon(tone(land, 0.4), 0, 0.62, 0.28, 0.25, 0.55, 0.6, 0.75, 0.45, 1, 0.68, 1, 1, 0, 1)
    canvas.polygon("#fbfbf6", 0.2, 0.355, 0.28, 0.25, 0.37, 0.365, 0.29, 0.34)
    canvas.oval(land, 0.2, 1.02, 0.6, 0.34)
    canvas.oval(tone(land, -0.25), 0.85, 1.08, 0.55, 0.3)


@painter
def flowers(canvas: Canvas, colour: str) -> None:
    canvas.fill("#f7f0e0")
    for x, y in ((0.3, 0.38), (0.55, 0.25), (0.72, 0.46)):
        canvas.line("#5f8f5a", 0.025, 0.5, 0.92, x, y)
        canvas.oval(canvas.varied(colour, 0.2), x, y, 0.12, 0.1)
        canvas.oval("#f4d35e", x, y, 0.04)


@painter
def football(canvas: Canvas) -> None:
    canvas.fade("#3fae4f", "#6fd164")
    canvas.rect("#34508f", 0, 0, 1, 0.24)
    for _ in range(260):
        canvas.oval(
            canvas.rng.choice(["#f2d0a9", "#e84a4a", "#ffffff", "#ffd84a"]),
            canvas.rng.random(),
            canvas.rng.uniform(0, 0.21),
            0.008,
            0.014,
        )
    canvas.line("#ffffff", 0.014, 0.5, 0.25, 0.5, 1)
    canvas.line("#ffffff", 0.014, 0, 0.3, 1, 0.3)
    for index, (x, y) in enumerate(((0.2, 0.55), (0.38, 0.7), (0.62, 0.5), (0.8, 0.72))):
        canvas.rect("#ffffff", x - 0.02, y, x + 0.02, y + 0.16)
        canvas.rect(("#e03434", "#2a57d8")[index % 2], x - 0.03, y - 0.08, x + 0.03, y + 0.05)
        canvas.oval("#f2c9a0", x, y - 0.115, 0.02, 0.035)


@painter
def desktop(canvas: Canvas) -> None:
    canvas.fade("#1f7ae0", "#6fd0f5")
    canvas.rect("#20304a", 0, 0.91, 1, 1)
    for left, top, right, bottom in ((0.2, 0.1, 0.7, 0.62), (0.5, 0.36, 0.93, 0.82)):
        canvas.rect("#ffffff", left, top, right, bottom)
        canvas.rect("#34508f", left, top, right, top + 0.07)
        for row in range(4):
            canvas.rect("#aab4c2", left + 0.04, top + 0.13 + row * 0.075, right - 0.06, top + 0.155 + row * 0.075)
    for row, colour in enumerate(("#ffd84a", "#ffffff", "#f0784a", "#7be08a")):
        canvas.rect(colour, 0.04, 0.08 + row * 0.18, 0.11, 0.19 + row * 0.18)


@painter
def glass(canvas: Canvas, top: str, bottom: str) -> None:
    """A mirror or a dark screen, with two streaks of reflection."""
    canvas.fade(top, bottom)
    canvas.polygon(tone(top, 0.1), 0.35, 0, 0.6, 0, 0.2, 1, -0.05, 1)
    canvas.polygon(tone(top, 0.08), 0.68, 0, 0.75, 0, 0.35, 1, 0.28, 1)


@painter
def keys(canvas: Canvas, base: str, key: str) -> None:
    canvas.fill(base)
    for row in range(4):
        for column in range(12):
            canvas.rect(key, 0.025 + column * 0.08, 0.06 + row * 0.18, 0.088 + column * 0.08, 0.2 + row * 0.18)
    canvas.rect(key, 0.25, 0.79, 0.72, 0.93)


@painter
def letter(canvas: Canvas) -> None:
    canvas.fill("#ffffff")
    canvas.rect("#39404d", 0.12, 0.08, 0.6, 0.115)
    for row in range(13):
        canvas.rect("#8a909b", 0.12, 0.19 + row * 0.055, 0.88 - 0.3 * (row % 4 == 3), 0.205 + row * 0.055)


@painter
def milk(canvas: Canvas) -> None:
    canvas.fill("#ffffff")
    canvas.rect("#2a6fd0", 0, 0, 1, 0.07)
    canvas.brand("#2a6fd0", "MILK", 0.13, 0.2)
    canvas.oval("#58b858", 0.5, 1.05, 0.9, 0.22)
    for x in (0.27, 0.6):
        canvas.rect("#30343c", x, 0.68, x + 0.07, 0.87)
    canvas.oval("#30343c", 0.45, 0.63, 0.3, 0.115)
    canvas.oval("#ffffff", 0.45, 0.63, 0.28, 0.105)
    for x, y, size in ((0.33, 0.6, 0.08), (0.55, 0.66, 0.08), (0.78, 0.53, 0.13)):
        canvas.oval("#30343c", x, y, size, size * 0.55)
    canvas.oval("#f4a9b0", 0.82, 0.575, 0.09, 0.035)


@painter
def juice(canvas: Canvas) -> None:
    canvas.fill("#fff6dc")
    canvas.brand("#2f8a3c", "JUICE", 0.08, 0.26)
    canvas.oval("#f58a12", 0.5, 0.68, 0.3, 0.27)
    canvas.oval("#ffc247", 0.5, 0.68, 0.25, 0.22)
    for x, y in ((0.25, 0), (0.125, 0.19), (-0.125, 0.19)):
        canvas.line("#fff6dc", 0.02, 0.5 - x, 0.68 - y, 0.5 + x, 0.68 + y)
    canvas.oval("#3fa34a", 0.75, 0.44, 0.13, 0.05)


@painter
def cereal(canvas: Canvas) -> None:
    canvas.fade("#ffd21f", "#ffb81f")
    canvas.rect("#d8322c", 0, 0.05, 1, 0.32)
    canvas.brand("#ffffff", "CEREAL", 0.1, 0.17)
    canvas.oval("#2a6fd0", 0.5, 0.72, 0.4, 0.22)
    canvas.oval("#ffffff", 0.5, 0.62, 0.42, 0.14)
    for _ in range(24):
        x, y = canvas.rng.uniform(0.22, 0.78), canvas.rng.uniform(0.5, 0.68)
        canvas.oval(canvas.varied("#d68a2a", 0.15), x, y, 0.058, 0.04)
        canvas.oval("#fff3d8", x, y, 0.018, 0.013)


@painter
def chips(canvas: Canvas) -> None:
    canvas.fade("#e02a24", "#b81a1a")
    canvas.oval("#ffd82a", 0.5, 0.31, 0.45, 0.17)
    canvas.brand("#b81a1a", "CHIPS", 0.23, 0.16, 0.72)
    for x, y in ((0.3, 0.66), (0.68, 0.64), (0.5, 0.73), (0.36, 0.8), (0.66, 0.79)):
        canvas.oval("#c98a24", x, y, 0.17, 0.09)
        canvas.oval(canvas.varied("#f7d46a", 0.1), x, y - 0.006, 0.16, 0.08)
    for edge in (0, 0.95):
        canvas.rect("#e8c7a8", 0, edge, 1, edge + 0.05)


@painter
def cream(canvas: Canvas) -> None:
    canvas.fill("#fdf3f3")
    canvas.brand("#b0487a", "FACE", 0.12, 0.32, 0.55)
    canvas.brand("#b0487a", "CREAM", 0.54, 0.32, 0.8)


@painter
def fillet(canvas: Canvas) -> None:
    canvas.fill("#f4743f")
    for row in range(11):
        y = row * 0.09
        canvas.line("#ffd0b0", 0.016, 0, y + 0.1, 0.25, y + 0.03, 0.5, y + 0.06, 0.75, y + 0.03, 1, y + 0.1)
