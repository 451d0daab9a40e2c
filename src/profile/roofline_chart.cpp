#include "profile/roofline.h"

#include "profile/wording.h"

#include <cmath>
#include <sstream>

using namespace llvm;

namespace weft::profile {
namespace {

constexpr double left = 58;
constexpr double top = 12;
constexpr double width = 520;
constexpr double height = 230;
/// Powers of ten: of operations for each byte, and below the peak.
constexpr int leastIntensity = -2;
constexpr int mostIntensity = 3;
constexpr int decades = 4;

class Chart {
public:
  Chart(raw_ostream& out, double peak) : out(out), highest(std::ceil(std::log10(peak))) {}

  void drawAxes() const {
    for (int power = leastIntensity; power <= mostIntensity; ++power)
      out << formatv(
          "<path class=grid d='M{0:f1} {1}v{2}'/><text x={0:f1} y={3} text-anchor=middle>{4}</text>",
          xOf(std::pow(10, power)), top, height, top + height + 15,
          (std::ostringstream() << std::pow(10, power)).str());
    for (int step = 0; step <= decades; ++step)
      out << formatv("<path class=grid d='M{0} {1:f1}h{2}'/><text x={3} y={4:f1} text-anchor=end>{5}</text>",
                     left, top + step * height / decades, width, left - 6, top + step * height / decades + 4,
                     withPrefix(std::pow(10, highest - step), ""));
    out << formatv(
        "<text x={0} y={1} text-anchor=middle>operations for each byte</text>"
        "<text transform='translate(12 {2})rotate(-90)' text-anchor=middle>operations a second</text>\n",
        left + width / 2, top + height + 32, top + height / 2);
  }

  /// Each kernel has a roof of its own, for its types and the size of its buffers.
  void draw(const Kernel& kernel, const Roofline& own) const {
    double first = std::pow(10, leastIntensity);
    double intensity = std::clamp(own.operationsPerSecond / std::max(own.bytesPerSecond, 1.0), first,
                                  std::pow(10, mostIntensity));
    double rate = std::max(own.operationsPerSecond, first * own.bytesPerSecond);
    double x = xOf(intensity);
    bool isRight = x > left + width / 2;
    out << formatv("<g><title>{0}</title><path class=roof d='M{1} {2:f1}L{3:f1} {4:f1}H{5}'/>",
                   compiler::escaped(kernel.launches.name + ": " + describe(own)), left,
                   yOf(first * own.peakBytes), xOf(own.peakOperations / own.peakBytes),
                   yOf(own.peakOperations), left + width)
        << formatv("<path class=gap d='M{0:f1} {1:f1}V{2:f1}'/><circle cx={0:f1} cy={1:f1} r=4 />", x,
                   yOf(rate), yOf(std::min(own.peakOperations, intensity * own.peakBytes)))
        << formatv("<text x={0:f1} y={1:f1} text-anchor={2}>{3}</text></g>\n", x + (isRight ? -8 : 8),
                   yOf(rate) + 4, isRight ? "end" : "start",
                   compiler::escaped(shortened(kernel.launches.name, 24)));
  }

private:
  static double xOf(double intensity) {
    return left +
           width * std::clamp((std::log10(intensity) - leastIntensity) / (mostIntensity - leastIntensity),
                              0.0, 1.0);
  }
  double yOf(double rate) const {
    return top + height * std::clamp((highest - std::log10(std::max(rate, 1.0))) / decades, 0.0, 1.0);
  }

  raw_ostream& out;
  double highest;
};

} // namespace

void drawRoofline(raw_ostream& out, const Profile& profile) {
  if (none_of(profile.kernels, [](const Kernel& kernel) { return kernel.roofline.has_value(); })) return;
  Chart chart(out, static_cast<double>(std::ranges::max(profile.run.operationsPerSecond)));
  out << formatv("<svg class=roofline role=img aria-label=Roofline width={0} viewBox='0 0 {0} {1}'>\n",
                 left + width + 20, top + height + 40);
  chart.drawAxes();
  for (const Kernel& kernel : profile.kernels)
    if (kernel.roofline) chart.draw(kernel, *kernel.roofline);
  out << "</svg>\n";
}

} // namespace weft::profile
