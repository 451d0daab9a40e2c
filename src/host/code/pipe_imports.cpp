#include "host/code/pipe_imports.h"

#include "host/code/imports.h"
#include "runtime/memory/pipe.h"

namespace weft::host {
namespace {

using End = Pipe::End;
using Reservation = Pipe::Reservation;

Reservation reserve(Pipe* pipe, End end, uint32_t count) { return pipe->reserve(end, count); }
void commit(Pipe* pipe, End end, Reservation reservation) { pipe->commit(end, reservation); }
uint32_t packetCount(Pipe* pipe) { return pipe->packetCount(); }
uint32_t capacity(Pipe* pipe) { return pipe->capacity(); }

int transfer(Pipe* pipe, End end, Reservation reservation, uint32_t index, void* packet, uint32_t bytes) {
  return pipe->transfer(end, reservation, index, packet, bytes) ? 0 : -1;
}

int transferNext(Pipe* pipe, End end, void* packet, uint32_t bytes) {
  return pipe->transferNext(end, packet, bytes) ? 0 : -1;
}

} // namespace

void* findPipeImport(std::string_view name) {
  if (name == "pipe_reserve") return asImport(&reserve);
  if (name == "pipe_commit") return asImport(&commit);
  if (name == "pipe_transfer") return asImport(&transfer);
  if (name == "pipe_transfer_next") return asImport(&transferNext);
  if (name == "pipe_packet_count") return asImport(&packetCount);
  if (name == "pipe_capacity") return asImport(&capacity);
  return nullptr;
}

} // namespace weft::host
