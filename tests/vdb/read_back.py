"""Prints what OpenVDB finds in a file's only grid, as JSON: read_back.py FILE X,Y,Z ..."""

import json
import sys

import pyopenvdb as vdb

(grid,), _ = vdb.readAll(sys.argv[1])
points = [tuple(map(float, point.split(","))) for point in sys.argv[2:]]
voxels = grid.getConstAccessor()
found = {
    "name": grid.name,
    "class": grid.gridClass,
    "voxels": grid.activeVoxelCount(),
    "box_m": [grid.transform.indexToWorld(corner) for corner in grid.evalActiveVoxelBoundingBox()],
    "values": [round(voxels.getValue(grid.transform.worldToIndexCellCentered(point)), 6) for point in points],
}
print(json.dumps(found))
