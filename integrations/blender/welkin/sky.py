"""What to render of a shot in order to light a scene, and where that goes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .export import folder_of

# Blender's lat-long has +X at its centre, and Welkin's bearings count from Blender's +Y.
CENTRE_BEARING_DEG = 90
# Blender has the set, and its view does the grading.
OVERRIDES = (
    f"render.hdri.bearing_deg={CENTRE_BEARING_DEG}",
    "render.sun_disc=false",
    "render.sidecar=true",
    "render.color_space=rec709",
    "render.layers=[]",
    "render.deep=false",
    "objects=[]",
    "ground.visibility=shown",
    "camera.lens.drops=0",
    "camera.lens.frost=0",
    "look.intensity=1",
    "look.saturation=1",
    "look.contrast=1",
    "look.white_balance_k=auto",
    "look.bloom=none",
)
SHADOW_REACH_M = 2000
SHADOW_PIXELS = 512


@dataclass(frozen=True)
class Sky:
    shot: Path
    frames: range
    width: int
    quality: str
    has_shadows: bool

    def path(self, name: str, frame: int, extension: str = "exr") -> Path:
        return folder_of(self.shot) / f"{name}.{frame:04d}.{extension}"

    def commands(self) -> list[list[str]]:
        shot = [str(self.shot), f"--frames={self.frames[0]}-{self.frames[-1]}"]
        size = f"--size={self.width}x{self.width // 2}"
        hdri = ["render", *shot, size, f"--quality={self.quality}", "--resume", *(f"--set={key}" for key in OVERRIDES)]
        box = ",".join(str(side * SHADOW_REACH_M) for side in (-1, -1, 1, 1))
        shadows = ["export", "map", *shot, "--kind=cloud-shadow", f"--box={box}", f"--pixels={SHADOW_PIXELS}"]
        wanted = {"hdri": hdri, "shadows": shadows} if self.has_shadows else {"hdri": hdri}
        return [[*command, f"--out={folder_of(self.shot) / name}.####.exr"] for name, command in wanted.items()]

    def sidecar(self, frame: int) -> Any:  # noqa: ANN401
        return json.loads(self.path("hdri", frame, "json").read_bytes())
