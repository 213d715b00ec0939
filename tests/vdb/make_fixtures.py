"""Writes the .vdb files beside this script with OpenVDB itself (Debian's python3-openvdb).

src/formats/vdb/tests.rs knows their contents.
"""

import itertools
import struct
from pathlib import Path

import pyopenvdb as vdb

HERE = Path(__file__).parent


def grid(name, transform=None, kind=vdb.FloatGrid, background=None, half=False):
    """One full leaf, and parts of its neighbours. Every value fits a half float."""
    made = kind() if background is None else kind(background)
    made.name, made.saveFloatAsHalf = name, half
    made.transform = transform or vdb.createLinearTransform(2.0)
    voxels = made.getAccessor()
    for x, y, z in itertools.product(range(6, 17), range(8, 17), range(8, 18)):
        value = (1 + (7 * x + 13 * y + 29 * z) % 31) / 32
        voxels.setValueOn((x, y, z), {vdb.Vec3SGrid: (value, 0, 1), vdb.BoolGrid: value > 0.5}.get(kind, value))
    return made


def instance(parent, name, transform):
    made = parent.copy()
    made.name, made.transform = name, transform
    return made


def moved(transform, by):
    transform.translate(by)
    return transform


def stream(grids):
    """OpenVDB pickles one grid as a stream, which has no offsets. This joins several."""
    parts = [each.__getstate__()[1] for each in grids]
    header_bytes = 61
    return (
        parts[0][:header_bytes] + struct.pack("<i", len(parts)) + b"".join(part[header_bytes + 4 :] for part in parts)
    )


density = grid("density")
density.gridClass = vdb.GridClass.FOG_VOLUME
# Inactive values of two kinds, which make OpenVDB store them in two more ways.
density.getAccessor().setValueOff((0, 8, 8), 5.0)
for x, value in enumerate([5.0, 6.0]):
    density.getAccessor().setValueOff((20 + x, 8, 8), value)

tiles = grid("tiles")
for low, side, value in [(24, 8, 0.25), (128, 128, 0.5), (-4096, 4096, 0.75)]:
    tiles.fill((low,) * 3, (low + side - 1,) * 3, value)

stretched = vdb.createLinearTransform()
stretched.scale((1, 2, 3))
sheared = vdb.createLinearTransform([[0, 0, -2, 0], [1, 3, 0, 0], [4, 0, 0, 0], [10, 20, 30, 1]])
frustum = vdb.createFrustumTransform((0, 0, 0), (20, 20, 20), 0.5, 10)
surface = instance(density, "surface", density.transform)
surface.gridClass = vdb.GridClass.LEVEL_SET

unlabelled, negative, broken = grid("unlabelled", background=3.0), grid("negative"), grid("broken")
for each, value in [(unlabelled, -1.0), (negative, -1.0), (broken, float("nan"))]:
    each.getAccessor().setValueOn((9, 10, 11), value)

velocity, flags = grid("vel", frustum, vdb.Vec3SGrid, half=True), grid("flags", kind=vdb.BoolGrid)
instances = [
    instance(density, "stretched", stretched),
    instance(density, "moved", moved(stretched.deepCopy(), (10, 20, 30))),
    instance(density, "moved", moved(vdb.createLinearTransform(2.0), (10, 20, 30))),
    instance(density, "sheared", sheared),
    instance(density, "frustum", frustum),
    surface,
]
vdb.write(str(HERE / "many.vdb"), [velocity, density, tiles, grid("half", half=True), *instances])
vdb.write(str(HERE / "faults.vdb"), [unlabelled, negative, broken])
(HERE / "stream.vdb").write_bytes(stream([velocity, flags, grid("smoke")]))
