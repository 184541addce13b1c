/** Spatial queries for kernels: boxes, triangle meshes, points and volumes. */
package dev.weft.geometry;
