// The tag of every stored or transmitted field. To add a field, add its line here with an unused tag.
#pragma once

#include "image/image.h"
#include "image/protocol.h"
#include "image/wire.h"

namespace weft::image::wire {

// clang-format off
template <> inline constexpr auto schema<ArgumentKind> = ArgumentKind::Queue;
template <> inline constexpr auto schema<AccessQualifier> = AccessQualifier::ReadWrite;
template <> inline constexpr auto schema<ImageKind> = ImageKind::Executable;
template <> inline constexpr auto schema<DepthModel> = DepthModel::IgnoreDepth;
template <> inline constexpr auto schema<Switch> = Switch::Off;
template <> inline constexpr auto schema<Action> = Action::Specialise;
template <> inline constexpr auto schema<Status> = Status::CompilerError;
template <> inline constexpr auto schema<Counter::Kind> = Counter::Kind::Denormals;
template <> inline constexpr auto schema<Counter::Fork> = Counter::Fork::Loop;
template <> inline constexpr auto schema<ModelSite::Kind> = ModelSite::Kind::Atomic;

template <> inline constexpr auto schema<KernelArgument> = std::tuple{
    Field{1, &KernelArgument::name},
    Field{2, &KernelArgument::typeName},
    Field{3, &KernelArgument::kind},
    Field{4, &KernelArgument::access},
    Field{5, &KernelArgument::isConst},
    Field{6, &KernelArgument::isRestrict},
    Field{7, &KernelArgument::isVolatile},
    Field{8, &KernelArgument::offset},
    Field{9, &KernelArgument::size},
    Field{10, &KernelArgument::isBlocking},
    Field{11, &KernelArgument::baseTypeName},
    Field{12, &KernelArgument::isHostAccessible},
};

template <> inline constexpr auto schema<KernelInfo> = std::tuple{
    Field{1, &KernelInfo::name},
    Field{2, &KernelInfo::arguments},
    Field{3, &KernelInfo::argumentBytes},
    Field{4, &KernelInfo::requiredLocalSize},
    Field{5, &KernelInfo::attributes},
    Field{6, &KernelInfo::allowsNonUniformGroups},
    Field{7, &KernelInfo::autorunCopies},
    Field{8, &KernelInfo::requiredSubGroupSize},
    Field{9, &KernelInfo::isBlock},
};

template <> inline constexpr auto schema<ScheduleChoice> = std::tuple{
    Field{1, &ScheduleChoice::width},
    Field{2, &ScheduleChoice::along},
    Field{3, &ScheduleChoice::rows},
    Field{4, &ScheduleChoice::flat},
    Field{5, &ScheduleChoice::gathers},
    Field{6, &ScheduleChoice::split},
    Field{7, &ScheduleChoice::prefetch},
    Field{8, &ScheduleChoice::interchange},
    Field{9, &ScheduleChoice::loops},
    Field{10, &ScheduleChoice::block},
    Field{11, &ScheduleChoice::unroll},
    Field{12, &ScheduleChoice::registers},
};

template <> inline constexpr auto schema<FixedArgument> = std::tuple{
    Field{1, &FixedArgument::index},
    Field{2, &FixedArgument::value},
};

template <> inline constexpr auto schema<Variant> = std::tuple{
    Field{1, &Variant::wideIds},
    Field{2, &Variant::localSize},
    Field{3, &Variant::distinctBuffers},
    Field{4, &Variant::streamsOutput},
    Field{5, &Variant::hasUnalignedPointers},
    Field{6, &Variant::isChecked},
    Field{7, &Variant::globalSize},
    Field{8, &Variant::hasNoOffset},
    Field{9, &Variant::integers},
    Field{10, &Variant::sameBuffers},
    Field{11, &Variant::schedule},
    Field{12, &Variant::imageFormats},
    Field{13, &Variant::isCounted},
};

template <> inline constexpr auto schema<Place> = std::tuple{
    Field{1, &Place::file},
    Field{2, &Place::line},
    Field{3, &Place::column},
};

template <> inline constexpr auto schema<LineWork> = std::tuple{
    Field{1, &LineWork::place},
    Field{2, &LineWork::instructions},
};

template <> inline constexpr auto schema<Counter> = std::tuple{
    Field{1, &Counter::kind},
    Field{2, &Counter::place},
    Field{3, &Counter::operations},
    Field{4, &Counter::fork},
    Field{5, &Counter::parent},
    Field{6, &Counter::lines},
    Field{7, &Counter::loadedBytes},
    Field{8, &Counter::storedBytes},
    Field{9, &Counter::sharedBytes},
    Field{10, &Counter::loop},
    Field{11, &Counter::iterations},
    Field{12, &Counter::isRemainder},
    Field{13, &Counter::leastLanes},
};

template <> inline constexpr auto schema<KernelCode> = std::tuple{
    Field{1, &KernelCode::name},
    Field{2, &KernelCode::maxWorkGroupSize},
    Field{3, &KernelCode::vectorDimension},
    Field{4, &KernelCode::vectorWidth},
    PartField{5, &KernelCode::cpu, &CpuCode::fusesGroups},
    // The same tag. `deserialise` clears the one that is not the target's.
    PartField{5, &KernelCode::gpu, &GpuCode::ignoresGroups, /*omitsDefault=*/true},
    PartField{6, &KernelCode::tuning, &TuningCode::gainsFromLocalSize},
    Field{7, &KernelCode::localBytes},
    PartField{8, &KernelCode::cpu, &CpuCode::workspaceBytes},
    Field{9, &KernelCode::privateBytes},
    Field{20, &KernelCode::subGroupSize},
    PartField{21, &KernelCode::tuning, &TuningCode::gainsFromDistinctBuffers},
    Field{22, &KernelCode::hasRelaxedMaths},
    PartField{23, &KernelCode::cpu, &CpuCode::prefersStrips},
    PartField{24, &KernelCode::cpu, &CpuCode::streamedBytes},
    PartField{25, &KernelCode::cpu, &CpuCode::boundedLength},
    PartField{26, &KernelCode::fpga, &FpgaCode::usesChannels},
    PartField{27, &KernelCode::fpga, &FpgaCode::usesPipes},
    PartField{28, &KernelCode::gpu, &GpuCode::prints},
    PartField{29, &KernelCode::gpu, &GpuCode::itemsPerThread},
    PartField{30, &KernelCode::checked, &CheckedCode::sites},
    PartField{31, &KernelCode::checked, &CheckedCode::objects},
    PartField{32, &KernelCode::checked, &CheckedCode::stampedBytes},
    PartField{33, &KernelCode::cpu, &CpuCode::jammedRows},
    PartField{34, &KernelCode::tuning, &TuningCode::instructionCount},
    PartField{35, &KernelCode::tuning, &TuningCode::allowsDistinctBuffers},
    PartField{36, &KernelCode::tuning, &TuningCode::steeringArguments},
    PartField{37, &KernelCode::tuning, &TuningCode::readArguments},
    PartField{38, &KernelCode::tuning, &TuningCode::alternatives},
    PartField{39, &KernelCode::cpu, &CpuCode::isDeferred},
    PartField{40, &KernelCode::cpu, &CpuCode::effort},
    Field{41, &KernelCode::counters},
    PartField{42, &KernelCode::gpu, &GpuCode::blockSize},
    PartField{43, &KernelCode::gpu, &GpuCode::rowsPerThread},
    PartField{44, &KernelCode::gpu, &GpuCode::itemStride},
    PartField{50, &KernelCode::gpu, &GpuCode::filteredImages},
    PartField{51, &KernelCode::gpu, &GpuCode::samplerModes},
    PartField{52, &KernelCode::gpu, &GpuCode::prefersTiles},
    PartField{53, &KernelCode::gpu, &GpuCode::spreadThreads},
};

template <> inline constexpr auto schema<Channel> = std::tuple{
    Field{1, &Channel::name},
    Field{2, &Channel::packetBytes},
    Field{3, &Channel::depth},
    Field{4, &Channel::io},
};

template <> inline constexpr auto schema<NativeCode> = std::tuple{
    Field{1, &NativeCode::triple},
    Field{2, &NativeCode::cpu},
    Field{3, &NativeCode::features},
    Field{4, &NativeCode::variant},
    Field{5, &NativeCode::kernels},
    Field{6, &NativeCode::imports},
    Field{7, &NativeCode::library},
    Field{8, &NativeCode::variableCount},
    Field{9, &NativeCode::channels},
    Field{10, &NativeCode::sites},
};

template <> inline constexpr auto schema<Hash> = std::tuple{
    Field{1, &Hash::low},
    Field{2, &Hash::high},
};

template <> inline constexpr auto schema<ModelKernel> = std::tuple{
    Field{1, &ModelKernel::name},
    Field{2, &ModelKernel::block},
    Field{3, &ModelKernel::runsOneItem},
    Field{4, &ModelKernel::dimensions},
    Field{5, &ModelKernel::groupSize},
    Field{6, &ModelKernel::localBytes},
};

template <> inline constexpr auto schema<ModelSite> = std::tuple{
    Field{1, &ModelSite::kernel},
    Field{2, &ModelSite::kind},
    Field{3, &ModelSite::polls},
    Field{4, &ModelSite::name},
    Field{5, &ModelSite::file},
    Field{6, &ModelSite::line},
};

template <> inline constexpr auto schema<ModelUnit> = std::tuple{
    Field{1, &ModelUnit::kernel},
    Field{2, &ModelUnit::buffer},
    Field{3, &ModelUnit::file},
    Field{4, &ModelUnit::line},
    Field{5, &ModelUnit::overreach},
};

template <> inline constexpr auto schema<ModelStream> = std::tuple{
    Field{1, &ModelStream::channel},
    Field{2, &ModelStream::path},
    Field{3, &ModelStream::signal},
    Field{4, &ModelStream::packetBytes},
    Field{5, &ModelStream::isOutput},
};

template <> inline constexpr auto schema<Model> = std::tuple{
    Field{1, &Model::library},
    Field{2, &Model::hash},
    Field{3, &Model::busBytes},
    Field{4, &Model::megahertz},
    Field{5, &Model::kernels},
    Field{6, &Model::sites},
    Field{7, &Model::readers},
    Field{8, &Model::writers},
    Field{9, &Model::streams},
};

template <> inline constexpr auto schema<Image> = std::tuple{
    Field{1, &Image::kind},
    Field{2, &Image::options},
    Field{3, &Image::kernels},
    Field{4, &Image::bitcode},
    Field{5, &Image::natives},
    Field{6, &Image::variableBytes},
    Field{7, &Image::channelDepths},
    Field{8, &Image::models},
};

template <> inline constexpr auto schema<Header> = std::tuple{
    Field{1, &Header::name},
    Field{2, &Header::source},
};

template <> inline constexpr auto schema<Request> = std::tuple{
    Field{1, &Request::action},
    Field{2, &Request::options},
    Field{3, &Request::workingDirectory},
    Field{4, &Request::source},
    Field{5, &Request::headers},
    Field{6, &Request::images},
    Field{7, &Request::variant},
    Field{8, &Request::kernel},
    Field{15, &Request::target},
    Field{16, &Request::dumpDirectory},
    Field{20, &Request::translator},
    Field{21, &Request::isForFpga},
    Field{22, &Request::sourceFolder},
    Field{23, &Request::allowance},
    Field{24, &Request::openClMinor},
};

template <> inline constexpr auto schema<FileRead> = std::tuple{
    Field{1, &FileRead::path},
    Field{2, &FileRead::content},
};

template <> inline constexpr auto schema<Response> = std::tuple{
    Field{1, &Response::status},
    Field{2, &Response::log},
    Field{3, &Response::image},
    Field{4, &Response::filesRead},
    Field{5, &Response::filesMissing},
    Field{6, &Response::cacheable},
    Field{7, &Response::workerExits},
    Field{8, &Response::sourceFolder},
};
// clang-format on

} // namespace weft::image::wire
