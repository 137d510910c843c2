"""Photos for tests, saved as cameras and phones save them."""

import pillow_heif
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from tests.scenes import view

pillow_heif.register_heif_opener()
MAKER = "Obscura Camera Works"


def photo(path, picture=0, taken=None, *, zone=None, orientation=1, gps=None, **options):
    """Save a picture, or the scene with that seed. `taken` is a local time on 6 May 2024."""
    if not isinstance(picture, Image.Image):
        picture = Image.fromarray(view(picture) if isinstance(picture, int) else picture)
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    if taken:
        time, _, fraction = taken.partition(".")
        exif[Base.Make] = MAKER
        exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48.0, 51.0, 29.0)}
        exif[IFD.GPSInfo] |= gps or {}
        exif[IFD.Exif] = {
            Base.DateTimeOriginal: f"2024:05:06 {time}",
            Base.SubsecTimeOriginal: fraction,
            Base.OffsetTimeOriginal: zone or "   :  ",  # the standard's blank
        }
    if path.suffix.lower() == ".heic":
        options["enc_params"] = {"preset": "ultrafast"}
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, **{"exif": exif.tobytes(), "quality": 92, **options})
    return path
