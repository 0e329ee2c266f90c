"""Writes tests/fixtures/pictures: one picture, saved in the ways that cameras and programs do. It needs Pillow."""

from pathlib import Path

from PIL import Image, ImageOps  # type: ignore[import-not-found]

FOLDER = Path(__file__).resolve().parent.parent / "fixtures" / "pictures"
ORIENTATION = 0x0112


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    upright = Image.new("RGB", (32, 16), "white")
    upright.paste("red", (0, 0, 16, 8))
    clear = Image.new("RGBA", upright.size)
    clear.paste("red", (0, 0, 16, 8))
    clear.save(FOLDER / "clear.png")
    upright.convert("P").save(FOLDER / "palette.png")
    upright.save(FOLDER / "progressive.jpg", progressive=True, subsampling=0)
    upright.save(FOLDER / "really-a-jpeg.png", format="JPEG", subsampling=0)
    for orientation in range(1, 9):
        # Pillow turns it the opposite way, as a camera that was held so would have stored it.
        source = upright.copy()
        source.getexif()[ORIENTATION] = {6: 8, 8: 6}.get(orientation, orientation)
        stored = ImageOps.exif_transpose(source)
        exif = Image.Exif()
        exif[ORIENTATION] = orientation
        stored.save(FOLDER / f"turned-{orientation}.jpg", exif=exif, subsampling=0)


if __name__ == "__main__":
    main()
