#!/usr/bin/env python3
"""Prints the iterations of CG with Weft's multigrid and with PyAMG's smoothed aggregation, as a Markdown table.

Exits with 1 if Weft needs more than 1.25 times as many on any problem.
"""
import argparse
import functools
import pathlib
import shlex
import subprocess
import sys
import tempfile

import numpy as np
import pyamg
from scipy import io, sparse, spatial

HERE = pathlib.Path(__file__).resolve().parent
RANDOM = np.random.default_rng(0)


def diffusion(side, dimensions, conductivity=lambda axis, point: 1):
    """Finite volumes on the unit square or cube, whose walls are held at zero."""
    difference, a = sparse.diags([1.0, -1.0], [0, -1], (side + 1, side)), 0
    for axis in range(dimensions):
        factors = [difference if other == axis else sparse.eye(side) for other in range(dimensions)]
        gradient = functools.reduce(lambda x, y: sparse.kron(x, y, "csr"), factors)
        faces = np.meshgrid(*[(np.arange(factor.shape[0]) + 0.5) / (side + 1) for factor in factors], indexing="ij")
        a = a + gradient.T @ sparse.diags(np.ravel(conductivity(axis, faces) * np.ones(faces[0].shape))) @ gradient
    return a.tocsr(), np.ones((a.shape[0], 1)), 1


def layered(axis, point):
    return 1 if axis == 1 else 1e-3


def chequered(axis, point):
    return np.where(sum((7 * x).astype(int) for x in point) % 2 == 0, 1e4, 1)


def elasticity(side):
    """A bar that is clamped at one end, in the Delaunay tetrahedra of a grid whose points were moved at random."""
    grid = np.indices((2 * side + 1, side + 1, side + 1)).reshape(3, -1).T
    points = grid + RANDOM.uniform(-0.35, 0.35, grid.shape) * ((grid > 0) & (grid < grid.max(0)))
    cells = spatial.Delaunay(points).simplices
    corners = np.concatenate([np.ones((len(cells), 4, 1)), points[cells]], 2)
    volumes = abs(np.linalg.det(corners)) / 6
    cells, corners, volumes = (each[volumes > 1e-7] for each in (cells, corners, volumes))
    g = np.linalg.inv(corners)[:, 1:]
    k = 1.5 * np.einsum("eia,ejb->eaibj", g, g) + np.einsum("eja,eib->eaibj", g, g) + np.einsum("eka,ekb,ij->eaibj", g, g, np.eye(3))
    unknowns = (3 * cells[:, :, None] + np.arange(3)).reshape(-1, 12)
    places = np.repeat(unknowns, 12, 1).ravel(), np.tile(unknowns, 12).ravel()
    a = sparse.csr_matrix(((k.reshape(-1, 144) * volumes[:, None]).ravel(), places))
    motions = [np.tile(axis, len(points)) for axis in np.eye(3)] + [np.cross(axis, points).ravel() for axis in np.eye(3)]
    free = np.repeat(grid[:, 0] > 0, 3)
    return a[free][:, free].tobsr((3, 3)), np.stack(motions, 1)[free], 3


PROBLEMS = {
    "Poisson, 100²": lambda: diffusion(100, 2),
    "Poisson, 1,000²": lambda: diffusion(1000, 2),
    "Poisson, 25³": lambda: diffusion(25, 3),
    "Poisson, 100³": lambda: diffusion(100, 3),
    "1,000 times the conductivity along one axis, 256²": lambda: diffusion(256, 2, layered),
    "the same, 48³": lambda: diffusion(48, 3, layered),
    "a chequerboard of conductivities 1 and 10,000, 256²": lambda: diffusion(256, 2, chequered),
    "the same, 36³": lambda: diffusion(36, 3, chequered),
    "elasticity on unstructured tetrahedra, 3,888 unknowns": lambda: elasticity(8),
    "the same, 52,920 unknowns": lambda: elasticity(20),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--java", default=shlex.join([str(HERE.parents[1] / "weft"), "run"]), help="the command that runs a Java file")
    command = shlex.split(parser.parse_args().java) + [str(HERE / "MultigridCase.java")]
    print("| Problem | Weft | PyAMG |\n|---|---|---|")
    within = True
    for name, make in PROBLEMS.items():
        a, vectors, block = make()
        b, residuals = RANDOM.random(a.shape[0]), []
        with tempfile.TemporaryDirectory() as folder:
            for file, array in ("a", a), ("b", b[:, None]), ("vectors", vectors.T.reshape(-1, 1)):
                io.mmwrite(f"{folder}/{file}.mtx", array, symmetry="general")
            ours = int(subprocess.run(command + [folder, str(block)], check=True, stdout=subprocess.PIPE).stdout)
        pyamg.smoothed_aggregation_solver(a, vectors).solve(b, tol=1e-8, maxiter=1000, accel="cg", residuals=residuals)
        print(f"| {name} | {ours} | {len(residuals) - 1} |", flush=True)
        within &= ours <= 1.25 * (len(residuals) - 1)
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
