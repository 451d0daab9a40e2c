// The tags of a capture. As in schema.h, one is never reused.
#pragma once

#include "image/capture.h"
#include "image/schema.h"

namespace weft::image::wire {

// clang-format off
template <> inline constexpr auto schema<ProgramForm> = ProgramForm::Image;

template <> inline constexpr auto schema<FileBlock> = std::tuple{
    Field{1, &FileBlock::offset},
    Field{2, &FileBlock::size},
    Field{3, &FileBlock::hash},
};

template <> inline constexpr auto schema<CapturedMemory> = std::tuple{
    Field{1, &CapturedMemory::before},
    Field{2, &CapturedMemory::after},
};

template <> inline constexpr auto schema<CapturedArgument> = std::tuple{
    Field{1, &CapturedArgument::declared},
    Field{2, &CapturedArgument::value},
    Field{3, &CapturedArgument::memory},
    Field{4, &CapturedArgument::offset},
    Field{5, &CapturedArgument::size},
    Field{6, &CapturedArgument::imageType},
    Field{7, &CapturedArgument::channelOrder},
    Field{8, &CapturedArgument::channelType},
    Field{9, &CapturedArgument::imageSize},
    Field{10, &CapturedArgument::rowPitch},
    Field{11, &CapturedArgument::slicePitch},
};

template <> inline constexpr auto schema<Capture> = std::tuple{
    Field{1, &Capture::kernel},
    Field{2, &Capture::form},
    Field{3, &Capture::program},
    Field{4, &Capture::options},
    Field{5, &Capture::headers},
    Field{6, &Capture::workingDirectory},
    Field{7, &Capture::dimensions},
    Field{8, &Capture::offset},
    Field{9, &Capture::globalSize},
    Field{10, &Capture::localSize},
    Field{11, &Capture::arguments},
    Field{12, &Capture::memories},
    Field{13, &Capture::hasResults},
};

// clang-format on

} // namespace weft::image::wire
