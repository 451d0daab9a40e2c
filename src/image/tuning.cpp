#include "image/tuning.h"

#include "image/schema.h"

namespace weft::image {

// clang-format off
template <> inline constexpr auto wire::schema<Search> = std::tuple{
    Field{1, &Search::facts},
    Field{2, &Search::hasWinner},
    Field{3, &Search::winner},
    Field{4, &Search::awaitsGeneral},
    Field{5, &Search::proposed},
    Field{6, &Search::ordered},
    Field{7, &Search::waiting},
    Field{8, &Search::tried},
    Field{9, &Search::nanoseconds},
    Field{10, &Search::mayResume},
    Field{11, &Search::firstItems},
    Field{12, &Search::firstNanoseconds},
};
// clang-format on

std::string encode(const std::vector<Search>& searches) { return wire::encode(searches); }

std::vector<Search> decodeSearches(std::string_view bytes) {
  std::vector<Search> searches;
  if (!wire::decode(bytes, searches)) searches.clear();
  return searches;
}

} // namespace weft::image
