"""libigl's Python bindings, on the meshes of benchmarks/geometry.cpp, in frames a second.

`principal_curvature` runs at radius 2, its fastest. The tori have noise of the same deviation.
"""

import glob
import importlib.util
import json
import os
import sys
import time

if not importlib.util.find_spec("igl"):
    sys.exit()
os.environ["IGL_NUM_THREADS"] = "1"
import igl
import numpy as np

TUBE = 0.4
results = []


def shape_index(k1, k2):
    return 2 / np.pi * np.arctan2(k1 + k2, abs(k1 - k2))


def estimate(vertices, faces):
    return shape_index(*igl.principal_curvature(vertices, faces, 2)[2:4])


def torus(across, noise, slide=0):
    """Its vertices, its faces and its true shape index. Vertices slide by up to `slide` edges."""
    around = across * 5 // 2
    i, j = (grid.ravel() for grid in np.meshgrid(np.arange(around), np.arange(across)))
    du, dv = np.random.default_rng(1).uniform(-slide, slide, (2, len(i)))
    u, v = 2 * np.pi * (i + du) / around, 2 * np.pi * (j + dv) / across
    reach = 1 + TUBE * np.cos(v)
    vertices = np.c_[reach * np.cos(u), reach * np.sin(u), TUBE * np.sin(v)]
    vertices += np.random.default_rng(1).normal(0, noise, vertices.shape)

    def at(right, up):
        return (j + up) % across * around + (i + right) % around

    faces = np.c_[at(0, 0), at(1, 0), at(1, 1), at(0, 0), at(1, 1), at(0, 1)].reshape(-1, 3)
    return vertices, faces, shape_index(1 / TUBE, np.cos(v) / reach)


def measure(name, work, **counters):
    """Reports the fastest of three runs."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    results.append({"name": f"{name}/libigl", "items_per_second": 1 / min(times), **counters})


def measure_shape_index(name, V, F, exact):
    error = float(np.sqrt(np.mean((estimate(V, F) - exact) ** 2)))
    measure(f"shape_index/{name}", lambda: estimate(V, F), error=error)


measure_shape_index("slivers", *torus(64, 0, 0.45))
for across in (64, 200):
    V, F, exact = torus(across, 0.025 / across)
    size = f"torus_v{len(V)}"
    measure_shape_index(size, V, F, exact)
    measure(f"principal_curvatures/{size}", lambda: igl.principal_curvature(V, F, 2))
    measure(f"normals/{size}", lambda: igl.per_vertex_normals(V, F))
    measure(f"topology/{size}", lambda: igl.triangle_triangle_adjacency(F))
    measure(f"weld/{size}", lambda: igl.remove_duplicate_vertices(V, F, 0))

if "DYNSURF_DATA" in os.environ:
    for file in sorted(glob.glob(os.environ["DYNSURF_DATA"] + "/samba/*.obj"))[:1]:
        V, F = igl.read_triangle_mesh(file)
        measure("shape_index/samba", lambda: estimate(V, F))

print(json.dumps({"benchmarks": results}))
