"""Writes the .vdb files beside this script with OpenVDB itself (Debian's python3-openvdb).

crates/formats/src/vdb/tests.rs and tests/suite/vdb.rs know their contents. It also writes scenes/grids/fireball.vdb.
"""

import itertools
import struct
from pathlib import Path

import numpy as np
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


def of_array(name, values, voxel_m, corner, kind=vdb.FloatGrid):
    made = kind()
    made.name, made.saveFloatAsHalf, made.transform = name, True, vdb.createLinearTransform(voxel_m)
    made.copyFromArray(values.astype(np.float32), corner)
    return made


# A cube 40 m wide at 1500 K, whose northern half moves east at 1920 m/s, which is 40 m in a usual shutter.
cube, moving = np.ones((8, 8, 8)), np.zeros((8, 8, 24, 3))
moving[:, :, :12, 0], moving[..., 1] = 1920, 1e-3
cubes = np.concatenate([cube, 0 * cube, cube], axis=2)
layers = [("density", cubes, vdb.FloatGrid), ("temperature", 1500 * cubes, vdb.FloatGrid), ("v", moving, vdb.Vec3SGrid)]
vdb.write(str(HERE / "cubes.vdb"), [of_array(name, values, 5.0, (-4, 0, -12), kind) for name, values, kind in layers])

ball = vdb.createLevelSetSphere(7.0, halfWidth=2.0)
ball.saveFloatAsHalf = True
vdb.write(str(HERE / "ball.vdb"), [ball])

# A fireball on its stem, as lumps of smoke that are hottest inside and low down.
random = np.random.default_rng(2)
place = np.moveaxis(np.indices((56, 72, 56)), 0, -1) - [28.0, 0, 28.0]
inside = np.full(place.shape[:3], -9.0)
for lump in range(260):
    way = random.normal(size=3)
    way /= np.linalg.norm(way)
    height = random.uniform(0, 40)
    centre = way * [19, 13, 19] + [0, 50, 0] if lump < 200 else way * (3 + 40 / (height + 6)) + [0, height, 0]
    inside = np.maximum(
        inside, random.uniform(2.5, 6) * (1 if lump < 200 else 0.7) - np.linalg.norm(place - centre, axis=-1)
    )
core = 1 - np.linalg.norm((place - [0, 49, 0]) / [21, 15, 21], axis=-1)
smoke = np.round(np.clip(np.maximum(inside, 8 * core), 0, 1) * 8) / 8
# It shows in the creases between the lumps, whose skins have cooled.
heat = np.clip(1.0 + 1.3 * core - 0.004 * np.abs(place[..., 1] - 40), 0, 1) * (smoke > 0)
outward = (place[::4, ::4, ::4] - [0, 30, 0]) * [0.5, 0.8, 0.5]
grids = [
    of_array("density", smoke, 0.5, (-28, 0, -28)),
    of_array("temperature", np.round(heat * 32) / 32, 0.5, (-28, 0, -28)),
]
fireball = HERE.parent.parent / "scenes/grids/fireball.vdb"
vdb.write(str(fireball), [*grids, of_array("vel", np.round(outward), 2.0, (-7, 0, -7), vdb.Vec3SGrid)])
