// What this process is, and what it does when things go wrong.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

int processId();
const char* processName();
/// Empty if the variable is not set.
std::string environmentVariable(const char* name);
/// The same without allocating.
const char* environmentText(const char* name);
/// Requires that no other thread runs.
void setEnvironmentVariable(const char* name, const std::string& value);
/// The path of the running program.
std::string ownProgram();
/// Empty if it has been deleted.
std::string workingDirectory();
/// A field of /proc/self/status; empty if it cannot be read.
std::string processStatus(std::string_view name);
uint64_t residentBytes();
bool hasProcFileSystem();
/// A folder in which any process finds this one's descriptors by number. Empty without /proc.
std::string descriptorFolder();

/// Sends both output streams to a file in memory, which the error stream's descriptor then reads.
void captureOutput();
/// Closes every descriptor from `first` on. It takes no lock and allocates nothing.
void closeFrom(int first);
/// Has `handler` called, once and on the stack for signals, with the name of a signal that a crash raises.
void onCrash(void (*handler)(const char* signal));
/// A write past the limit on a file's size then fails like one to a full disk.
void ignoreFileSizeSignal();
/// Undoes a parent's wish that children be collected unseen, which would lose their status.
void keepStatusOfChildren();
/// Kills the process after this long, whatever locks it holds.
void endProcessWithin(unsigned seconds);
[[noreturn]] void sleepForEver();

} // namespace weft
