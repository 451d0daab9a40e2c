// The functions of HIP that the stand-in exports. Their numbers and layouts are spelled out again here, from
// HIP's header, so that they check Weft's.
#include "hip/machine.h"

#include <bit>
#include <cstring>
#include <utility>

using namespace weft::test::hip;

namespace {

constexpr size_t largestBlock = size_t{1} << 30;

struct Event : Object {
  bool isTimed = false;
  std::shared_ptr<Stream> stream;
  /// Each recording has its own.
  std::shared_ptr<std::optional<uint64_t>> time;
};

struct Module : Object {
  const void* file = nullptr;
  std::shared_ptr<CodeObject> code;
  std::vector<struct Function*> functions;
};

struct Function : Object {
  std::weak_ptr<Module> module;
  std::string name;
  KernelCode code;
};

Machine& machine() { return Machine::get(); }

template <class Body>
int call(const char* function, Body body) {
  return machine().call(function, body);
}

int allocate(uint64_t* address, size_t size, Memory kind) {
  if (size > largestBlock) return OutOfMemory;
  *address = machine().allocate(size, kind);
  return Success;
}

template <class T>
void fill(uint64_t address, T value, size_t count, Stream* stream) {
  require(machine().blockAround(address, count * sizeof value) && address % sizeof value == 0,
          "the memory is not HIP's, or not aligned");
  machine().submit(stream, {[=] {
                     std::fill_n(reinterpret_cast<T*>(machine().view(address, count * sizeof value)), count,
                                 value);
                   }});
}

bool isOnCard(uint64_t address) {
  const Block* block = machine().blockAround(address, 1);
  return block && block->kind == Memory::Device;
}

void copyRows(uint64_t target, size_t targetPitch, uint64_t source, size_t sourcePitch, size_t bytes,
              size_t rows, int direction, Stream* stream) {
  require(direction == 4 || ((direction & 1) != 0) == isOnCard(target), "the target is elsewhere");
  require(direction == 4 || ((direction & 2) != 0) == isOnCard(source), "the source is elsewhere");
  require(bytes <= targetPitch && bytes <= sourcePitch, "a row is longer than its pitch");
  machine().counts["bytes copied"] += bytes * rows;
  machine().submit(stream, {[=] {
                     for (size_t row = 0; row < rows; ++row)
                       std::memmove(machine().view(target + row * targetPitch, bytes),
                                    machine().view(source + row * sourcePitch, bytes), bytes);
                   }});
  // Memory that is not pinned is copied during the call.
  if (!machine().blockAround(target, bytes) || !machine().blockAround(source, bytes))
    machine().drain(machine().stream(stream));
}

bool hasHappened(Event* handle) {
  std::shared_ptr<Event> event = machine().find(handle);
  require(event->time != nullptr, "the event has not been recorded");
  machine().advance(*event->stream);
  return event->time->has_value();
}

void checkGrid(const Launch& launch) {
  const auto& [blocks, threads] = std::pair(launch.blocks, launch.threads);
  for (size_t i = 0; i < 3; ++i)
    require(blocks[i] != 0 && threads[i] != 0 && blocks[i] <= (i == 0 ? INT32_MAX : 65535) &&
                uint64_t{blocks[i]} * threads[i] <= UINT32_MAX,
            "the grid is empty or too large");
  require(uint64_t{threads[0]} * threads[1] * threads[2] <= launch.code.mostThreads,
          "the block is too large");
  require(launch.localBytes + launch.code.localBytes <= localBytesOfCards, "there is too much local memory");
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

int hipInit(unsigned flags) {
  return call(__func__, [&] { require(flags == 0, "there are flags"); });
}
const char* hipGetErrorName(int error) {
  return error == OutOfMemory ? "hipErrorOutOfMemory" : "hipErrorUnknown";
}
const char* hipGetErrorString(int error) { return error == OutOfMemory ? "out of memory" : "unknown error"; }

int hipGetDeviceCount(int* count) {
  return call(__func__, [&] { *count = cards.size(); });
}
int hipGetDevice(int* number) {
  return call(__func__, [&] { *number = Object::currentCard; });
}
int hipSetDevice(int number) {
  return call(__func__, [&] {
    require(static_cast<size_t>(number) < cards.size(), "there is no such card");
    Object::currentCard = number;
  });
}
int hipGetDevicePropertiesR0600(char* properties, int number) {
  return call(__func__, [&] {
    const Card& card = cards.at(number);
    auto put = [&](size_t offset, auto value) { std::memcpy(&properties[offset], &value, sizeof value); };
    std::memset(properties, 0x55, 1472);
    std::strncpy(properties, card.name, 256);
    put(288, size_t{8} << 30);                     // totalGlobalMem
    put(296, localBytesOfCards);                   // sharedMemPerBlock
    put(308, card.lanes);                          // warpSize
    put(324, std::array{1024, 1024, 1024});        // maxThreadsDim
    put(336, std::array{INT32_MAX, 65535, 65535}); // maxGridSize
    put(348, 1'700'000);                           // clockRate
    put(388, 48);                                  // multiProcessorCount
    put(616, 6 << 20);                             // l2CacheSize
    put(624, 2048);                                // maxThreadsPerMultiProcessor
    put(676, 1);                                   // concurrentManagedAccess
    std::string architecture = card.architecture;
    if (std::getenv("STAND_IN_XNACK"))
      architecture = architecture.substr(0, architecture.find(':')) + ":xnack+";
    std::strncpy(&properties[1160], architecture.c_str(), 256);
  });
}

int hipMalloc(uint64_t* address, size_t size) {
  return call(__func__, [&] { return allocate(address, size, Memory::Device); });
}
int hipMallocManaged(uint64_t* address, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 1, "the flags are not hipMemAttachGlobal");
    return allocate(address, size, Memory::Managed);
  });
}
int hipHostMalloc(uint64_t* address, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 3, "the memory is not portable and mapped");
    return allocate(address, size, Memory::Pinned);
  });
}
int hipFree(uint64_t address) {
  return call(__func__, [&] { machine().release(address, {Memory::Device, Memory::Managed}); });
}
int hipHostFree(uint64_t address) {
  return call(__func__, [&] { machine().release(address, {Memory::Pinned}); });
}
int hipHostRegister(uint64_t address, size_t size, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 1 && !machine().blockAround(address, size), "the memory is not portable, or is HIP's");
    machine().blocks[address] = {size, Memory::Registered, Object::currentCard};
  });
}
int hipHostUnregister(uint64_t address) {
  return call(__func__, [&] { machine().release(address, {Memory::Registered}); });
}
int hipMemPrefetchAsync(uint64_t address, size_t size, int card, Stream* stream) {
  return call(__func__, [&] {
    const Block* block = machine().blockAround(address, size);
    require(block && block->kind == Memory::Managed, "the memory is not managed");
    require(card == -1 || card == machine().stream(stream).card, "the destination is another card");
  });
}

int hipMemsetD8Async(uint64_t address, uint8_t value, size_t count, Stream* stream) {
  return call(__func__, [&] { fill(address, value, count, stream); });
}
int hipMemsetD16Async(uint64_t address, uint16_t value, size_t count, Stream* stream) {
  return call(__func__, [&] { fill(address, value, count, stream); });
}
int hipMemsetD32Async(uint64_t address, int value, size_t count, Stream* stream) {
  return call(__func__, [&] { fill(address, value, count, stream); });
}
int hipMemcpyAsync(uint64_t target, uint64_t source, size_t size, int direction, Stream* stream) {
  return call(__func__, [&] { copyRows(target, size, source, size, size, 1, direction, stream); });
}
int hipMemcpy2DAsync(uint64_t target, size_t targetPitch, uint64_t source, size_t sourcePitch, size_t bytes,
                     size_t rows, int direction, Stream* stream) {
  return call(__func__, [&] {
    require(direction < 4, "ROCm 6.0 may misplace these rows");
    copyRows(target, targetPitch, source, sourcePitch, bytes, rows, direction, stream);
  });
}

int hipModuleLoadData(Module** handle, const void* file) {
  return call(__func__, [&] {
    auto module = std::make_shared<Module>();
    module->file = file;
    module->code = std::make_shared<CodeObject>(file, cards[module->card].machine);
    *handle = machine().add(module);
  });
}
int hipModuleUnload(Module* handle) {
  return call(__func__, [&] {
    std::shared_ptr<Module> module = machine().find(handle);
    const std::string& loaded = module->code->file;
    require(std::memcmp(module->file, loaded.data(), loaded.size()) == 0, "the file has not been kept");
    for (Function* function : module->functions) machine().remove(function);
    for (const auto& [name, bytes] : module->code->variables)
      machine().blocks.erase(std::bit_cast<uint64_t>(bytes.data()));
    machine().remove(handle);
  });
}
int hipModuleGetFunction(Function** handle, Module* owner, const char* name) {
  return call(__func__, [&] {
    std::shared_ptr<Module> module = machine().find(owner);
    require(module->code->kernels.contains(name), std::string("there is no kernel ") + name);
    Function* function = *handle = module->functions.emplace_back(machine().add<Function>());
    function->module = module;
    function->name = name;
    function->code = module->code->kernels[name];
  });
}
int hipModuleGetGlobal(uint64_t* address, size_t* size, Module* owner, const char* name) {
  return call(__func__, [&] {
    const auto& variables = machine().find(owner)->code->variables;
    require(variables.contains(name), std::string("there is no variable ") + name);
    *address = std::bit_cast<uint64_t>(variables.at(name).data());
    *size = variables.at(name).size();
    machine().blocks[*address] = {*size, Memory::Variable, owner->card};
  });
}
int hipFuncGetAttribute(int* value, int attribute, Function* function) {
  return call(__func__, [&] {
    const KernelCode& code = machine().find(function)->code;
    const std::map<int, uint64_t> values{{0, code.mostThreads}, {3, code.privateBytes}, {4, code.registers}};
    *value = static_cast<int>(values.at(attribute));
  });
}
int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* function, int threads, size_t) {
  return call(__func__, [&] {
    require(machine().find(function) && threads > 0, "the block is empty");
    *blocks = 2048 / threads;
  });
}
int hipModuleLaunchKernel(Function* function, unsigned width, unsigned height, unsigned depth, unsigned x,
                          unsigned y, unsigned z, unsigned localBytes, Stream* stream, void** parameters,
                          void** extra) {
  return call(__func__, [&] {
    std::weak_ptr<Module> module = machine().find(function)->module;
    auto tag = [&](size_t index) { return std::bit_cast<uintptr_t>(extra[index]); };
    require(!parameters && extra && tag(0) == 1 && tag(2) == 2 && tag(4) == 3, "there is no argument buffer");
    size_t size = *static_cast<const size_t*>(extra[3]);
    require(size == function->code.argumentBytes, "the arguments have another size than the kernel's");
    const auto* arguments = static_cast<const std::byte*>(extra[1]);
    Launch launch{function->name,         function->card, module.lock()->code, function->code,
                  {width, height, depth}, {x, y, z},      localBytes,          {arguments, arguments + size}};
    checkGrid(launch);
    machine().submit(stream, {[=] {
                                require(!module.expired(), "a kernel's module was unloaded before it ran");
                                require(machine().action != nullptr, "the test expects no launch");
                                machine().nanoseconds += machine().action(launch);
                              },
                              true});
  });
}

int hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 1, "the stream would wait for the application's");
    *stream = machine().add<Stream>();
  });
}
int hipStreamDestroy(Stream* stream) {
  return call(__func__, [&] {
    require(machine().find(stream)->pending.empty(), "the stream has work left");
    machine().remove(stream);
  });
}
int hipStreamSynchronize(Stream* stream) {
  return call(__func__, [&] { machine().drain(machine().stream(stream)); });
}

int hipEventCreateWithFlags(Event** event, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0 || flags == 2, "the flags are unknown");
    *event = machine().add<Event>();
    (*event)->isTimed = flags == 0;
  });
}
int hipEventDestroy(Event* event) {
  return call(__func__, [&] { machine().remove(event); });
}
int hipEventRecord(Event* event, Stream* stream) {
  return call(__func__, [&] {
    machine().find(event)->stream = machine().find(stream);
    auto time = event->time = std::make_shared<std::optional<uint64_t>>();
    machine().submit(stream, {[time] { *time = machine().nanoseconds; }});
  });
}
int hipStreamWaitEvent(Stream* stream, Event* event, unsigned flags) {
  return call(__func__, [&] {
    require(flags == 0 && machine().find(event)->stream, "the event was never recorded");
    auto isOver = [other = event->stream, time = event->time] {
      if (!*time) machine().advance(*other);
      return time->has_value();
    };
    machine().submit(stream, {.run = [] {}, .mayRun = isOver});
  });
}
int hipEventQuery(Event* event) {
  return call(__func__, [&] { return hasHappened(event) ? Success : NotReady; });
}
int hipEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return call(__func__, [&] {
    require(hasHappened(start) && hasHappened(end) && start->isTimed && end->isTimed, "an event has no time");
    auto nanoseconds = static_cast<int64_t>(end->time->value_or(0) - start->time->value_or(0));
    *milliseconds = static_cast<float>(static_cast<double>(nanoseconds) / 1e6);
  });
}

int hipStreamBeginCapture(Stream* stream, int mode) {
  return call(__func__, [&] {
    require(mode == 2, "the capture would restrict the application's calls");
    machine().find(stream)->captured.emplace();
  });
}
int hipStreamEndCapture(Stream* stream, Graph** graph) {
  return call(__func__, [&] {
    require(machine().find(stream)->captured.has_value(), "the stream is not being captured");
    *graph = machine().add<Graph>();
    (*graph)->steps = std::exchange(stream->captured, std::nullopt).value_or(std::vector<Work>());
  });
}
int hipGraphInstantiateWithFlags(Graph** ready, Graph* graph, unsigned long long flags) {
  return call(__func__, [&] {
    require(flags == 0, "there are flags");
    *ready = machine().add(std::make_shared<Graph>(*machine().find(graph)));
  });
}
int hipGraphLaunch(Graph* ready, Stream* stream) {
  return call(__func__, [&] {
    for (const Work& step : machine().find(ready)->steps) machine().submit(stream, step);
  });
}
int hipGraphDestroy(Graph* graph) {
  return call(__func__, [&] { machine().remove(graph); });
}
int hipGraphExecDestroy(Graph* ready) {
  return call(__func__, [&] { machine().remove(ready); });
}
}
#pragma GCC visibility pop
