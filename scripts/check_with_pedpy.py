"""Checks that PedPy loads a trajectory as it is, and measures the door flows that throng reports.

    pip install pedpy
    python scripts/check_with_pedpy.py target/release/throng
"""

import json
import math
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pedpy

SCENES = Path(__file__).parent.parent / "scenes"
# Positions are written to 0.1 mm, so a crossing may fall in the next frame.
TOLERANCE = 0.005


def pedpy_count_and_flow(tracks: pedpy.TrajectoryData, ends: list[float]) -> tuple[int, float]:
    line = pedpy.MeasurementLine([(ends[0], ends[1]), (ends[2], ends[3])])
    _, crossings = pedpy.compute_n_t(traj_data=tracks, measurement_line=line)
    seconds = (crossings.frame.max() - crossings.frame.min()) / tracks.frame_rate
    return len(crossings), (len(crossings) - 1) / seconds


def agrees_on(program: str, scene: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "trajectory.txt"
        command = [program, "run", str(scene), "--trajectory", str(file), "--json"]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        tracks = pedpy.load_trajectory(trajectory_file=file)

    agrees: bool = sorted(tracks.data.id.unique()) == list(range(report["units"]))
    ends = tomllib.loads(scene.read_text(encoding="utf-8"))["lines"]
    for ours in report["lines"]:
        count, flow = pedpy_count_and_flow(tracks, ends[ours["name"]])
        print(
            f"{scene.stem}, {ours['name']}: PedPy {count} at {flow:.4f}/s,"
            f" throng {ours['count']} at {ours['flow']:.4f}/s"
        )
        agrees &= count == ours["count"] and math.isclose(flow, ours["flow"], rel_tol=TOLERANCE)
    return agrees


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} THRONG [SCENE.toml ...]")
    scenes = [Path(name) for name in sys.argv[2:]] or [SCENES / "validation" / "rimea-12.toml"]
    if not all([agrees_on(sys.argv[1], scene) for scene in scenes]):
        sys.exit("PedPy and throng disagree")
