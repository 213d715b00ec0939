"""What the tests against other programs' libraries share. `.ci/run` runs them, and $WELKIN names the binary."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import OpenEXR


def read(path, names="RGBA"):
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return np.stack([file.channels()[name].pixels for name in names], axis=-1).astype(np.float64)


class ShotTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" 'é#$(x) ")))

    def welkin(self, *arguments, status=0, **variables):
        command, env = [os.environ["WELKIN"], *map(str, arguments)], {**os.environ, **variables}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("bug in Welkin", done.stderr)
        return done.stdout + done.stderr

    def render(self, yaml, *flags, **options):
        (self.folder / "shot.yaml").write_text(yaml)
        return self.welkin("render", "shot.yaml", "--quality=draft", "--out=f.exr", *flags, **options)
