#include "sphere.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace {

Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Point operator*(double scale, Point a) { return {scale * a.x, scale * a.y, scale * a.z}; }
double length(Point a) { return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }
Point onSphereBetween(Point a, Point b) { return 1 / length(a + b) * (a + b); }

double area(const Triangle& t) {
  Point a = t[1] - t[0], b = t[2] - t[0];
  return length({a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}) / 2;
}

Point position(const Triangle& t, QuadratureNode node) {
  return t[0] + node.u * (t[1] - t[0]) + node.v * (t[2] - t[0]);
}

/// The mean of 1 / |x - y| over two distinct triangles.
double meanInverseDistance(const Triangle& p, const Triangle& q) {
  double sum = 0;
  for (QuadratureNode a : quadratureRule)
    for (QuadratureNode b : quadratureRule)
      sum += a.weight * b.weight / length(position(p, a) - position(q, b));
  return sum;
}

/// The same over a triangle and itself, in closed form.
double meanInverseDistance(const Triangle& t) {
  std::array sides = {length(t[0] - t[1]), length(t[1] - t[2]), length(t[2] - t[0])};
  double perimeter = sides[0] + sides[1] + sides[2], sum = 0;
  for (double side : sides) sum += std::log(perimeter / (perimeter - 2 * side)) / side;
  return sum * 4 / 3;
}

} // namespace

std::vector<Triangle> triangulateSphere(int levels) {
  std::vector<Triangle> mesh;
  for (double x : {-1, 1})
    for (double y : {-1, 1})
      for (double z : {-1, 1}) mesh.push_back({{{x, 0, 0}, {0, y, 0}, {0, 0, z}}});
  for (int level = 0; level < levels; ++level) {
    std::vector<Triangle> finer;
    for (auto [a, b, c] : mesh) {
      Point ab = onSphereBetween(a, b), bc = onSphereBetween(b, c), ca = onSphereBetween(c, a);
      finer.insert(finer.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
    }
    mesh = std::move(finer);
  }
  return mesh;
}

std::vector<double> singleLayerMatrix(const std::vector<Triangle>& mesh) {
  std::size_t count = mesh.size();
  std::vector<double> matrix(count * count);
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      const Triangle &p = mesh[row], &q = mesh[column];
      double mean = row == column ? meanInverseDistance(p) : meanInverseDistance(p, q);
      double entry = mean * area(p) * area(q) / (4 * std::numbers::pi);
      matrix[row * count + column] = matrix[column * count + row] = entry;
    }
  }
  return matrix;
}

double meanPotential(const std::vector<Triangle>& mesh, const std::vector<double>& matrix) {
  double surface = 0;
  for (const Triangle& triangle : mesh) surface += area(triangle);
  return std::reduce(matrix.begin(), matrix.end()) / surface;
}
