// The tags of the fields of a profile's records.
#pragma once

#include "image/profile.h"
#include "image/schema.h"

namespace weft::image::wire {

// clang-format off
template <> inline constexpr auto schema<profile::Commands::Type> = profile::Commands::Type::Other;

template <> inline constexpr auto schema<profile::Process> = std::tuple{
    Field{1, &profile::Process::runtime},
    Field{2, &profile::Process::compiler},
};

template <> inline constexpr auto schema<profile::Program> = std::tuple{
    Field{1, &profile::Program::id},
    Field{2, &profile::Program::binary},
    Field{3, &profile::Program::source},
    Field{4, &profile::Program::headers},
    Field{5, &profile::Program::workingDirectory},
};

template <> inline constexpr auto schema<profile::Build> = std::tuple{
    Field{1, &profile::Build::action},
    Field{2, &profile::Build::options},
    Field{3, &profile::Build::source},
    Field{4, &profile::Build::sourceBytes},
    Field{5, &profile::Build::program},
    Field{6, &profile::Build::kernel},
    Field{7, &profile::Build::variant},
    Field{8, &profile::Build::wasCached},
    Field{9, &profile::Build::wasInBackground},
    Field{10, &profile::Build::nanoseconds},
    Field{11, &profile::Build::kernels},
    Field{12, &profile::Build::instructions},
};

template <> inline constexpr auto schema<profile::Commands> = std::tuple{
    Field{1, &profile::Commands::type},
    Field{2, &profile::Commands::name},
    Field{3, &profile::Commands::threads},
    Field{4, &profile::Commands::isOnGpu},
    Field{5, &profile::Commands::program},
    Field{6, &profile::Commands::variant},
    Field{7, &profile::Commands::vectorWidth},
    Field{8, &profile::Commands::vectorDimension},
    Field{9, &profile::Commands::dimensions},
    Field{10, &profile::Commands::localSize},
    Field{11, &profile::Commands::globalSize},
    Field{12, &profile::Commands::registers},
    Field{13, &profile::Commands::privateBytes},
    Field{14, &profile::Commands::localBytes},
    Field{15, &profile::Commands::residentThreads},
    Field{16, &profile::Commands::mostResidentThreads},
    Field{17, &profile::Commands::multiprocessors},
};

template <> inline constexpr auto schema<profile::Samples> = std::tuple{
    Field{1, &profile::Samples::program},
    Field{2, &profile::Samples::kernel},
    Field{3, &profile::Samples::target},
    Field{4, &profile::Samples::variant},
    Field{5, &profile::Samples::library},
    Field{6, &profile::Samples::hasRelaxedMaths},
};

template <> inline constexpr auto schema<profile::Counts> = std::tuple{
    Field{1, &profile::Counts::program},
    Field{2, &profile::Counts::kernel},
    Field{3, &profile::Counts::variant},
    Field{4, &profile::Counts::counters},
};

template <> inline constexpr auto schema<profile::Run::Bandwidth> = std::tuple{
    Field{1, &profile::Run::Bandwidth::footprint},
    Field{2, &profile::Run::Bandwidth::reading},
    Field{3, &profile::Run::Bandwidth::updating},
};

template <> inline constexpr auto schema<profile::Run> = std::tuple{
    Field{1, &profile::Run::command},
    Field{2, &profile::Run::nanoseconds},
    Field{3, &profile::Run::failure},
    Field{5, &profile::Run::operationsPerSecond},
    Field{6, &profile::Run::bandwidths},
    Field{7, &profile::Run::denormalPicoseconds},
    Field{8, &profile::Run::faultNanoseconds},
};
// clang-format on

} // namespace weft::image::wire
