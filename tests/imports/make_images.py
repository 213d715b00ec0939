"""Writes the images here with other programs' libraries: numpy, Pillow, OpenEXR and tifffile."""

from pathlib import Path

import numpy as np
import OpenEXR
import tifffile
from PIL import Image

HERE = Path(__file__).parent
RANDOM = np.random.default_rng(1)


def exr(name, *parts):
    with OpenEXR.File(list(parts)) as file:
        file.write(str(HERE / name))


def part(name, channels, **header):
    planes = {channel: np.ascontiguousarray(values, dtype=np.float16) for channel, values in channels.items()}
    return OpenEXR.Part({"type": OpenEXR.scanlineimage, "compression": OpenEXR.PIZ_COMPRESSION, **header}, planes, name)


def geotiff(name, values, scale, keys, no_data, **options):
    directory = (1, 1, 0, len(keys), *(number for key, value in keys.items() for number in (key, 0, 1, value)))
    tags = [
        (33550, "d", 3, (*scale, 0)),
        (33922, "d", 6, (0, 0, 0, 10, 60.016, 0)),
        (34735, "H", len(directory), directory),
        (42113, "s", 0, no_data),
    ]
    tifffile.imwrite(HERE / name, values, photometric="minisblack", metadata=None, extratags=tags, **options)


patches = RANDOM.integers(40, 240, (4, 4, 3), dtype=np.uint8).repeat(8, axis=0).repeat(8, axis=1)
Image.fromarray(patches).save(HERE / "patches.bmp")
Image.fromarray(patches).save(HERE / "patches.tga", compression="tga_rle")
Image.fromarray(patches).save(HERE / "patches.jpg", quality=80)
Image.fromarray(patches).save(HERE / "patches.webp", lossless=True)
shares = patches / 255
light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
exr("patches.exr", part("rgba", dict(zip("RGB", np.moveaxis(light, 2, 0), strict=True))))

# As Blender lays out its passes: a part for each, and no bare channels.
height = np.cos(np.linspace(0, np.pi, 16))[:, None] + RANDOM.uniform(0, 0.1, (16, 32))
sky = {f"ViewLayer.Combined.{name}": low + 0.2 * height for name, low in zip("RGB", (0.3, 0.4, 0.7), strict=True)}
diffuse = {f"ViewLayer.DiffCol.{name}": np.zeros((16, 32)) for name in "RGB"}
space = {"colorInteropID": "lin_rec2020_scene"}
exr("sky.exr", part("ViewLayer.DiffCol", diffuse, **space), part("ViewLayer.Combined", sky, **space))

# A hill from 1,000 to 1,300 m with a gap on its side: in degrees at 60° north, and in feet.
z, x = np.mgrid[-1:1:32j, -1:1:32j]
hill_m = 1000 + 300 * np.clip(1.2 - 1.4 * np.hypot(x, z), 0, 1)
is_gap = (abs(x - 0.4) < 0.1) & (abs(z) < 0.1)
degrees = np.where(is_gap, -32768, hill_m.round()).astype(np.int16)
geotiff("hill.tif", degrees, (0.001, 0.001), {1024: 2}, "-32768", compression="zlib", predictor=2, tile=(16, 16))
feet = np.where(is_gap, -3.4e38, hill_m / 0.3048).astype(np.float32)
geotiff("hill_feet.tif", feet, (100, 100), {1024: 1, 3076: 9002, 4099: 9002}, "-3.4e38", byteorder=">", bigtiff=True)
