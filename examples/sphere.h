// The host's side of the demo: a mesh of the unit sphere, and its single-layer matrix in double precision.
#pragma once

#include <array>
#include <vector>

struct Point {
  double x, y, z;
};

using Triangle = std::array<Point, 3>;

struct QuadratureNode {
  double u, v, weight;
};

/// The six-point rule of degree 4 on a triangle. Its weights add up to 1.
inline constexpr std::array<QuadratureNode, 6> quadratureRule = {{
    {0.445948490915965, 0.445948490915965, 0.223381589678011},
    {0.445948490915965, 0.108103018168070, 0.223381589678011},
    {0.108103018168070, 0.445948490915965, 0.223381589678011},
    {0.091576213509771, 0.091576213509771, 0.109951743655322},
    {0.091576213509771, 0.816847572980458, 0.109951743655322},
    {0.816847572980458, 0.091576213509771, 0.109951743655322},
}};

/// An octahedron whose faces are split in four `levels` times, with every vertex on the unit sphere.
std::vector<Triangle> triangulateSphere(int levels);

/// The matrix that single_layer.cl computes, row by row.
std::vector<double> singleLayerMatrix(const std::vector<Triangle>& mesh);

/// The mean potential on the surface when it carries a unit charge density. It is 1 for the exact sphere.
double meanPotential(const std::vector<Triangle>& mesh, const std::vector<double>& matrix);
